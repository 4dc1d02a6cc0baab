import { type Place, unquoted } from './places';

// Which values a chart puts into a Secret is known only by rendering it, so they are told by their names.
const NAMES_VALUES = /values[^/]*(\/.*)?\.(ya?ml|json)$/i;
const HOLDS_VALUES = /\bkind["']?:\s*["']?(HelmRelease|Application(Set)?)\b|\bvaluesInline["']?:|\bvalues\.ya?ml["']?:/;
/** As a key, or as the name of one of Argo CD's parameters. */
const CREDENTIAL =
  /(?:passw(?:or)?d|passphrase|token|client[_-]?secret|(?:api|access|secret|private|license|encryption)[_-]?key)["']?(?:\s+value)?:[ \t]+(\S.*)/gi;
const NO_VALUE = /^(true|false|null|~|\{\}|\[\]|#.*)$/;

/** The passwords, tokens and keys among the values that a file gives to a chart. */
export function helmPlaces(path: string, text: string): Place[] {
  if (!NAMES_VALUES.test(path) && !HOLDS_VALUES.test(text)) return [];
  return [...text.matchAll(CREDENTIAL)].flatMap(({ index, 0: whole, 1: rest = '' }) => {
    const written = /^["']/.test(rest) ? rest : rest.replace(/\s+#.*/, '');
    const start = index + whole.length - rest.length;
    if (/^[|>][\d+-]*$/.test(written)) return blockAfter(text, index, start + rest.length);
    const value = /^(["'])(.*?)\1\s*([,}#].*)?$/.exec(written)?.[2] ?? unquoted(written);
    return NO_VALUE.test(value) ? [] : { start, end: start + written.length, values: [value] };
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
