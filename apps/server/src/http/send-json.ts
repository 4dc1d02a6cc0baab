import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import type { Response } from 'express';
import { sendShortJson } from './send-short-json';

/** In characters. Writing this much takes a few milliseconds. */
const PIECE = 512 * 1024;
/** About what a value's key and punctuation add. */
const VALUE = 16;

/** A diff of large files is tens of megabytes. It is written in pieces, with other requests answered in between. */
export async function sendJson(response: Response, answer: unknown): Promise<void> {
  if (roomAfter(answer, 4 * PIECE) >= 0) return sendShortJson(response, answer);
  // It fails only if the reader has left.
  await pipeline(Readable.from(piecesOf(answer)), response.type('json')).catch(() => undefined);
}

async function* piecesOf(answer: unknown): AsyncGenerator<string> {
  let piece = '';
  for (const text of jsonOf(answer)) {
    piece += text;
    if (piece.length < PIECE) continue;
    yield piece;
    piece = '';
    await setImmediate();
  }
  yield piece;
}

/** Together, what `JSON.stringify` gives, or its equal. */
export function* jsonOf(value: unknown): Generator<string> {
  if (roomAfter(value, PIECE) >= 0) yield JSON.stringify(value) ?? 'null';
  else if (typeof value === 'string') {
    yield '"';
    // Each half of a surrogate pair that is cut is written as an escape, and a reader joins them again.
    for (let at = 0; at < value.length; at += PIECE) yield JSON.stringify(value.slice(at, at + PIECE)).slice(1, -1);
    yield '"';
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      yield index === 0 ? '[' : ',';
      yield* jsonOf(item);
    }
    yield ']';
  } else {
    let before = '';
    yield '{';
    for (const key of Object.keys(value as object)) {
      const field = (value as Record<string, unknown>)[key];
      if (field === undefined) continue;
      yield `${before}${JSON.stringify(key)}:`;
      yield* jsonOf(field);
      before = ',';
    }
    yield '}';
  }
}

/** Negative as soon as the value does not fit. */
function roomAfter(value: unknown, room: number): number {
  let left = room - VALUE - (typeof value === 'string' ? value.length : 0);
  if (Array.isArray(value)) for (let at = 0; at < value.length && left >= 0; at++) left = roomAfter(value[at], left);
  else if (typeof value === 'object') {
    for (const key in value) {
      if (left < 0) break;
      left = roomAfter((value as Record<string, unknown>)[key], left);
    }
  }
  return left;
}
