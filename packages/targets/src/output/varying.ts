import {
  editDocument,
  editYamlFile,
  getField,
  identityOf,
  isMap,
  type parseDocument,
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
  const unpaired = others.map(({ document }) => document).filter((document) => !mine.has(document.text));
  const result = editYamlFile(text, ({ document }) => {
    if (theirs.has(document.text) || document.value === undefined) return undefined;
    const likeness = unpaired.map((other) => likenessOf(document, other));
    const [twin] = unpaired.splice(likeness.indexOf(Math.max(...likeness)), 1);
    return editDocument(document, marked(document.value, twin?.value));
  });
  return withNamelessLast(result);
}

type Document = ReturnType<typeof parseDocument>;

/** The same name counts most, then the words of a name, then the share of equal lines. */
function likenessOf(a: Document, b: Document): number {
  const [one, other] = [identityOf(a.value), identityOf(b.value)];
  if (one.kind !== other.kind) return 0;
  const [words, own, lines] = [other.name.split('-'), a.text.split('\n'), new Set(b.text.split('\n'))];
  const sameWords = one.name.split('-').filter((word, at) => word === words[at]).length;
  return (
    1 + Number(one.name === other.name) + sameWords + own.filter((line) => lines.has(line)).length / (own.length + 1)
  );
}

/** Kustomize sorts by name, so where it puts a resource with a made-up name is chance too. */
function withNamelessLast(text: string): string {
  const documents = parseYaml(text).parts.flatMap(({ document }) => (document.root ? document : []));
  const nameless = new Set(documents.filter(({ value }) => identityOf(value).name.includes(VARYING_MARK)));
  if (nameless.size === 0) return text;
  const body = (document: Document): string => document.text.replace(/^---.*\n/, '').replace(/\n?$/, '\n');
  return [...documents.filter((it) => !nameless.has(it)).map(body), ...[...nameless].map(body).sort()].join('---\n');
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
