import { type Place, unquoted } from './places';

// Without a build, the values that a chart may put into a Secret are told by their names and their shapes.
const NAMES_VALUES = /values[^/]*(\/.*)?\.(ya?ml|json)$/i;
const HOLDS_VALUES = /\bkind["']?:\s*["']?(HelmRelease|Application(Set)?)\b|\bvaluesInline["']?:|\bvalues\.ya?ml["']?:/;
/** As a key, or as the name of one of Argo CD's parameters. */
const CREDENTIAL =
  /(?:passw(?:or)?d|passphrase|token|dsn|connection[_-]?string|client[_-]?secret|(?:api|access|secret|private|license|encryption)[_-]?key)["']?(?:\s+value)?:[ \t]+(\S.*)/gi;
/** In an address, in MySQL's form of one, or in a connection string. `$(NAME)` is Kubernetes' reference to a variable. */
const PASSWORD =
  /(?<=:\/\/[^\s:/@]{0,99}:)(?!\$\()[^\s/"']+(?=@)|(?<=\w:)[^\s:"']{1,256}(?=@tcp\()|(?<=\b(?:password|pwd)=)(?!\$\()[^\s;&"']+/gi;
const OPENS_VALUES = /^[ -]*(?:values|valuesObject|valuesInline|helm|values\.ya?ml):.*/gm;
const LINE = /^( *(?:- +)*(?:["']?[\w./-]+["']?:(?: +|$))?)(.*)/gm;
const NO_VALUE = /^(true|false|null|~|\{\}|\[\]|#.*)$/;

export function givesHelmValues(path: string, text: string): boolean {
  return NAMES_VALUES.test(path) || HOLDS_VALUES.test(text);
}

/** The passwords, tokens and keys among the values that a file gives to a chart. */
export function helmPlaces(path: string, text: string): Place[] {
  if (!givesHelmValues(path, text)) return [];
  const passwords = [...text.matchAll(PASSWORD)].map(
    ({ index, 0: value }): Place => ({ start: index, end: index + value.length, values: [value] }),
  );
  const named = [...text.matchAll(CREDENTIAL)].flatMap(({ index, 0: whole, 1: rest = '' }) => {
    const written = /^["']/.test(rest) ? rest : rest.replace(/\s+#.*/, '');
    const start = index + whole.length - rest.length;
    if (/^[|>][\d+-]*$/.test(written)) return blockAfter(text, index, start + rest.length);
    const value = /^(["'])(.*?)\1\s*([,}#].*)?$/.exec(written)?.[2] ?? unquoted(written);
    return NO_VALUE.test(value) ? [] : { start, end: start + written.length, values: [value] };
  });
  return [...named, ...passwords];
}

/** Every value that built resources give to charts, line by line. All have one key, so that each is known by its text. */
export function helmValuesIn(text: string): Place[] {
  if (!HOLDS_VALUES.test(text)) return [];
  let done = 0;
  return [...text.matchAll(OPENS_VALUES)].flatMap(({ index, 0: line }) => {
    if (index < done) return [];
    const { start, end } = blockAfter(text, index + line.search(/[^\s-]/), index + line.length);
    done = end;
    return [...text.slice(start, end).matchAll(LINE)].map(({ index: at, 1: head = '', 2: value = '' }): Place => {
      const from = start + at + head.length;
      return { start: from, end: from + value.length, values: [unquoted(value)], key: 'a Helm value' };
    });
  });
}

/** The lines from `start` on that are indented more than the one that holds `key`. */
function blockAfter(text: string, key: number, start: number): Place {
  const depth = text.slice(text.lastIndexOf('\n', key) + 1, key + 1).search(/[^\s-]/);
  const lines = new RegExp(`(?:\\s*\\n {${depth + 1}}.*)*`, 'y');
  lines.lastIndex = start;
  const block = lines.exec(text)?.[0] ?? '';
  return { start, end: start + block.length, values: [block.replace(/^[ \t]+/gm, '').trim()] };
}
