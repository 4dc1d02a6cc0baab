import { type Entry, isCollection, lineCommentOf, linesAbove, linesBelow, MERGE_COMMENT } from '@veranda/krm';

export type Comments = Readonly<Record<'above' | 'line' | 'below', readonly string[]>>;

export const NO_COMMENTS: Comments = { above: [], line: [], below: [] };

/** The line of this entry is taken by the identity mark, which pushes any other comment to the line above. */
export function holdsMark(entry: Entry | undefined): boolean {
  return entry?.key === 'metadata' && entry.column === 0;
}

/** The comments that people wrote around an entry. Without any, or blank lines, it is `NO_COMMENTS` itself. */
export function commentsOf(entry: Entry | undefined): Comments {
  if (!entry) return NO_COMMENTS;
  const comment = lineCommentOf(entry);
  const line = comment === '' || MERGE_COMMENT.test(comment) ? [] : [comment];
  const above = linesAbove(entry);
  const below = linesBelow(entry);
  if (above.length + line.length + below.length === 0) return NO_COMMENTS;
  return holdsMark(entry) ? { above: [...above, ...line], line: [], below } : { above, line, below };
}

/** Without blank lines. */
export function commentsAround(entry: Entry | undefined): string[] {
  const { above, line, below } = commentsOf(entry);
  return [...above, ...line, ...below].filter((text) => text.startsWith('#'));
}

export function commentsInside(entry: Entry | undefined): string[] {
  return entry && isCollection(entry.node) && entry.text.includes('#') ? entry.node.entries.flatMap(allComments) : [];
}

export function allComments(entry: Entry | undefined): string[] {
  return [...commentsAround(entry), ...commentsInside(entry)];
}

/** Whether a side wrote a comment that the base lacks. Removing one loses nothing when the rest goes too. */
export function addsComment(base: readonly string[], side: readonly string[]): boolean {
  const known = new Set(base);
  return side.some((comment) => !known.has(comment));
}
