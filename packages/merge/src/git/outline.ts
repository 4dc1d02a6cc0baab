import { identityKey, identityOf, parseYaml } from '@veranda/krm';
import { exactLines } from '../text/merge-lines';

export interface Line {
  /** With its line end. */
  readonly text: string;
  /** A list's dash counts as half a step in, since it may stand in its key's column. */
  readonly depth: number;
  readonly document: number;
  /** Equal for the same line under the same parents in the same resource. */
  readonly id: number;
  /** The same, whatever value follows its key. */
  readonly field: number;
}

/** Gives equal numbers to equal names, across the texts that are compared. */
export type Numbering = (name: string) => number;

export function numbering(): Numbering {
  const numbers = new Map<string, number>();
  return (name) => numbers.get(name) ?? (numbers.set(name, numbers.size).get(name) as number);
}

/** The lines of a YAML file, each known by where it stands. Manifests repeat too many lines to go by text alone. */
export function outlineOf(text: string, numberOf: Numbering): Line[] {
  // A `---` belongs to the document that it opens.
  const documents = new Map(
    parseYaml(text).parts.map(({ separator, document, line }) => [
      separator.includes('\n') ? line - 2 : line - 1,
      numberOf(identityKey(identityOf(document.value))),
    ]),
  );
  const parents: Line[] = [];
  let document = -1;
  return exactLines(text).map((saved, index) => {
    document = documents.get(index) ?? document;
    const content = saved.replace(/^\uFEFF/, '').trimEnd();
    const column = content.search(/\S/);
    const depth = column < 0 ? Number.POSITIVE_INFINITY : column + (/^ *-( |$)/.test(content) ? 0.5 : 0);
    const isData = column >= 0 && content[column] !== '#';
    if (documents.has(index)) parents.length = 0;
    while (isData && (parents.at(-1)?.depth ?? -1) >= depth) parents.pop();
    // A comment or a blank line closes nothing.
    const place = `${parents.findLast((parent) => parent.depth < depth)?.id ?? document} `;
    const key = content.trimStart().replace(/(: |=).*|:$/, '');
    const line = { text: saved, depth, document, id: numberOf(place + content), field: numberOf(place + key) };
    if (isData) parents.push(line);
    return line;
  });
}
