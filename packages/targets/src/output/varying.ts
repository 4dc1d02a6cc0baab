import {
  editDocument,
  editYamlFile,
  getField,
  identityOf,
  isMap,
  parseYaml,
  sameValue,
  type Value,
  valueAt,
} from '@veranda/krm';

/** It stands for a value that a chart makes up, such as a password or a certificate. */
export const VARYING_MARK = '‹differs at each render›';

/** The first of two builds of the same inputs, with a mark wherever the second differs. */
export function withVaryingMarked(text: string, again: string): string {
  if (text === again) return text;
  const others = parseYaml(again).parts;
  const mine = new Set(parseYaml(text).parts.map(({ document }) => document.text));
  const theirs = new Set(others.map(({ document }) => document.text));
  // A made-up name may sort a resource to another place, so each takes the likest of those that are left.
  const unpaired = others.filter(({ document }) => !mine.has(document.text)).map(({ document }) => document.value);
  return editYamlFile(text, ({ document }) => {
    if (theirs.has(document.text) || document.value === undefined) return undefined;
    const likeness = unpaired.map((other) => likenessOf(document.value, other));
    const [twin] = unpaired.splice(likeness.indexOf(Math.max(...likeness)), 1);
    return editDocument(document, marked(document.value, twin));
  });
}

function likenessOf(a: Value | undefined, b: Value | undefined): number {
  const [one, other] = [identityOf(a), identityOf(b)];
  const words = other.name.split('-');
  return one.kind === other.kind
    ? 1 + Number(one.name === other.name) + one.name.split('-').filter((word, at) => word === words[at]).length
    : 0;
}

function marked(value: Value, twin: Value | undefined, key = ''): Value {
  if (sameValue(value, twin)) return value;
  if (Array.isArray(value)) return value.map((item, at) => marked(item, valueAt(twin, [at])));
  if (isMap(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, field]) => [name, marked(field, getField(twin, name), name)]),
    );
  if (typeof value !== 'string' || typeof twin !== 'string' || value.includes('-----BEGIN')) return VARYING_MARK;
  // The rest of a file, or of a name, can still be compared.
  const separator = value.includes('\n') ? '\n' : key === 'name' ? '-' : undefined;
  const [parts, others] = separator ? [value.split(separator), twin.split(separator)] : [[value], []];
  return parts.map((part, at) => (part === others[at] ? part : VARYING_MARK)).join(separator);
}
