import { allocateText, paid, spend } from '../budget';
import { type Method, type Methods, method } from '../values/builtin';

const CASED = /[\p{Lu}\p{Ll}\p{Lt}]/u;
const NOT_ASCII = /[^\0-\x7f]/;

/** Maps each code point to one code point, so that "ß" has no upper case. */
function recase(text: string, isUpper: (previous: string) => boolean): string {
  spend(8 * text.length);
  allocateText(8 * text.length);
  let previous = '';
  const characters = Array.from(text, (char) => {
    const changed = isUpper(previous) ? char.toUpperCase() : char.toLowerCase();
    previous = char;
    return changed.length === char.length ? changed : char;
  });
  return characters.join('');
}

function upper(text: string): string {
  return NOT_ASCII.test(text) ? recase(text, () => true) : paid(text).toUpperCase();
}

function lower(text: string): string {
  return NOT_ASCII.test(text) ? recase(text, () => false) : paid(text).toLowerCase();
}

function title(text: string): string {
  return recase(text, (previous) => !CASED.test(previous));
}

/** True if the text has a character that is `wanted` and none that is `unwanted`. */
function classify(wanted: RegExp, unwanted: RegExp): Method<string> {
  return method('', (text) => {
    spend(text.length);
    return wanted.test(text) && !unwanted.test(text);
  });
}

export const CASE_METHODS: Methods<string> = {
  capitalize: method('', (text) => recase(text, (previous) => previous === '')),
  isalnum: classify(/./s, /[^\p{L}\p{Nd}]/u),
  isalpha: classify(/./s, /\P{L}/u),
  isdigit: classify(/./s, /\P{Nd}/u),
  islower: classify(/\p{Ll}/u, /[\p{Lu}\p{Lt}]/u),
  isspace: classify(/./s, /\P{White_Space}/u),
  istitle: classify(CASED, /[\p{Lu}\p{Ll}\p{Lt}][\p{Lu}\p{Lt}]|(?<![\p{Lu}\p{Ll}\p{Lt}])\p{Ll}/u),
  isupper: classify(/\p{Lu}/u, /[\p{Ll}\p{Lt}]/u),
  lower: method('', lower),
  title: method('', title),
  upper: method('', upper),
};
