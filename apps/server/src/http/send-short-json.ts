import { createHash } from 'node:crypto';
import { constants, gzipSync } from 'node:zlib';
import type { Response } from 'express';
import { LRUCache } from 'lru-cache';

/** In bytes. Less gains nothing, and more is compressed off the main thread. */
const COMPRESSED_HERE = { from: 1024, to: 256 * 1024 };

/** By the hash of their text. After any change, every open page asks for the same lists at once. */
const recent = new LRUCache<string, Buffer, Buffer>({
  maxSize: 2 * 2 ** 20,
  // Zlib's output lies in a buffer of this size at least.
  sizeCalculation: ({ length }) => Math.max(length, constants.Z_DEFAULT_CHUNK),
  memoMethod: (_hash, _stale, { context }) => gzipSync(context, { level: constants.Z_BEST_SPEED }),
});

/** Like `response.json`. For a page of a list, a stream through zlib would cost more than the compressing itself. */
export function sendShortJson(response: Response, answer: unknown): void {
  const body = Buffer.from(JSON.stringify(answer) ?? '');
  const isInRange = body.length >= COMPRESSED_HERE.from && body.length <= COMPRESSED_HERE.to;
  response.type('json');
  if (!isInRange || !response.req.acceptsEncodings('gzip')) return void response.send(body);
  const hash = createHash('sha256').update(body).digest('base64url');
  response.vary('Accept-Encoding').set({ ETag: `W/"${hash}"`, 'Content-Encoding': 'gzip' });
  response.send(recent.memo(hash, { context: body }));
}
