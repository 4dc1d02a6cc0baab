import type { Entry } from './nodes';
import { lineEndAt } from './scan';

/** The comment on an entry's own line, from its `#`; empty if there is none. */
export function lineCommentOf(entry: Entry): string {
  return paddedLineCommentOf(entry).trim();
}

/** The same with the white space around it, as written. */
export function paddedLineCommentOf({ text, commentAt, inFlow, end }: Entry): string {
  if (commentAt === undefined || (!inFlow && text[commentAt] === '\n')) return '';
  return text.slice(commentAt, inFlow ? end : lineEndAt(text, commentAt));
}

/** The comments and blank lines before an entry, without indentation. For a root, the document's header. */
export function linesAbove({ text, role, gapStart, start, column }: Entry): string[] {
  // Most gaps are one line break and the indentation.
  if (start - gapStart <= column + 1) return [];
  return trimmedLines(text.slice(gapStart, start)).slice(role === 'root' ? 0 : 1, -1);
}

/** The comments that close an entry, without indentation. For a root, the document's footer. */
export function linesBelow({ text, contentEnd, end }: Entry): string[] {
  return contentEnd === end ? [] : trimmedLines(text.slice(contentEnd, end)).slice(1);
}

function trimmedLines(text: string): string[] {
  return text.split('\n').map((line) => line.trim());
}
