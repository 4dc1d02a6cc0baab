import { lineEndAt, lineStartAt, skip, skipTrivia } from '../scan';

const PROPERTY = /[&!][^\s,[\]{}]*|!<[^>]*>/y;
const LINE_COMMENT = /[ \t]+#[^\r\n]*/y;
const TO_NEXT_LINE_CONTENT = /[ \t\r]*\n[ \t\r\n]*/y;

/** Skips the anchor and tag that follow an indicator, as far as `limit`. */
export function skipProperties(text: string, offset: number, limit: number): number {
  let end = offset;
  for (let next = skipTrivia(text, end); next < limit; next = skipTrivia(text, end)) {
    const after = skip(PROPERTY, text, next);
    if (after === next) break;
    end = after;
  }
  return end;
}

/** Backs up from a block map's first key over its `?`, anchor and tag. */
export function startOfFirstKey(text: string, keyStart: number): number {
  const before = text.slice(lineStartAt(text, keyStart), keyStart);
  return keyStart - (/(?<=^|\s)([&!?]\S*[ \t]+){1,3}$/.exec(before)?.[0].length ?? 0);
}

/** Comments indented deeper than an entry belong to it, not to whatever comes next. */
export function skipCommentsBelow(text: string, offset: number, column: number): number {
  let end = offset;
  for (;;) {
    const next = skip(TO_NEXT_LINE_CONTENT, text, end);
    if (next === end || text[next] !== '#' || next - lineStartAt(text, next) <= column) return end;
    end = lineEndAt(text, next);
  }
}

/** An entry of a flow collection owns the comma and the comment that follow it. */
export function flowTail(text: string, valueEnd: number): { commentAt: number; end: number } {
  const next = skipTrivia(text, valueEnd);
  const commentAt = text[next] === ',' ? next + 1 : valueEnd;
  return { commentAt, end: skip(LINE_COMMENT, text, commentAt) };
}
