import { once, remembered } from '../../remembered';
import { lineCommentOf, linesAbove } from '../comments';
import { type Entry, isCollection, type LineEnd } from '../nodes';
import { lineEndOf } from '../scan';

/** The habits of a document, which new text follows. */
export interface Conventions {
  readonly lineEnd: LineEnd;
  /** How much deeper than its key a map is indented, and a list's dashes. Finding out may take a walk of the whole document. */
  readonly mapStep: () => number;
  readonly listStep: () => number;
  /** For a JSON document, its unit of indentation, which is empty if it is all on one line. */
  readonly jsonIndent: string | undefined;
}

export function conventionsOf(root: Entry | undefined): Conventions {
  return root ? conventionsOnce(root) : findConventions(root);
}

/** Each item of a long List is written under those of the List. */
const conventionsOnce = remembered<Entry, Conventions>(findConventions);

function findConventions(root: Entry | undefined): Conventions {
  const text = root?.text ?? '';
  return {
    lineEnd: lineEndOf(text),
    mapStep: once(() => firstStep(root, 'map') ?? 2),
    listStep: once(() => firstStep(root, 'list') ?? 0),
    jsonIndent: root && isJsonDocument(root) ? (/\n([ \t]+)/.exec(text)?.[1] ?? '') : undefined,
  };
}

/** Whether a document is in brackets with quoted keys, and holds no comment that would make it YAML. */
export function isJsonDocument(root: Entry): boolean {
  const { node, text } = root;
  const looksLikeJson = isCollection(node) && node.flow && /^\s*[[{\s]+("|[\]}]\s*$)/.test(text);
  return looksLikeJson && !(text.includes('#') && hasComment(root));
}

function hasComment(entry: Entry): boolean {
  const { node } = entry;
  return (
    lineCommentOf(entry) !== '' ||
    linesAbove(entry).some(Boolean) ||
    (isCollection(node) && node.entries.some(hasComment))
  );
}

function firstStep(entry: Entry | undefined, kind: 'map' | 'list'): number | undefined {
  if (!entry || !isCollection(entry.node) || entry.node.flow) return undefined;
  const [first] = entry.node.entries;
  if (first && entry.role === 'field' && entry.node.kind === kind) return first.column - entry.column;
  for (const child of entry.node.entries) {
    const step = firstStep(child, kind);
    if (step !== undefined) return step;
  }
  return undefined;
}
