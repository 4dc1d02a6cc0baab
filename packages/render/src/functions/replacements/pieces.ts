/**
 * Puts `piece` at an index of a delimited text: before it for a negative index, after it for one past the end. A piece
 * that is there already stays, even if it holds the delimiter, so that the text does not grow with every render.
 */
export function withPiece(text: string, delimiter: string, index: number, piece: string): string {
  const pieces = text.split(delimiter);
  const own = piece.split(delimiter);
  const start = index < 0 ? 0 : Math.min(index, pieces.length - own.length);
  const appendedEarlier = start < index && start > 0;
  if ((start >= index || appendedEarlier) && own.every((part, offset) => pieces[start + offset] === part)) return text;
  return pieces.toSpliced(Math.max(0, index), index < 0 ? 0 : 1, piece).join(delimiter);
}
