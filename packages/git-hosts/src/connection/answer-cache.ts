import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { type Answer, jsonOf } from './exchange';

const MOST_BYTES = 32 * 2 ** 20;

interface Kept {
  readonly etag: string;
  readonly headers: [string, string][];
  /** GitHub's answers are mostly addresses that repeat, so they shrink to a small part. */
  readonly packed: Uint8Array;
}

/** Makes requests conditional. GitHub does not count one against the limit if nothing has changed. */
export class AnswerCache {
  readonly #kept = new LRUCache<string, Kept>({
    maxSize: MOST_BYTES,
    sizeCalculation: ({ packed, headers }, key) => packed.length + key.length + 2 * JSON.stringify(headers).length,
  });

  async ask(account: string, url: URL, send: (headers: Record<string, string>) => Promise<Answer>): Promise<Answer> {
    const key = `${account} ${url}`;
    const kept = this.#kept.get(key);
    const answer = await send(kept ? { 'if-none-match': kept.etag } : {});
    if (kept && answer.status === 304) {
      const text = (await promisify(inflateRaw)(kept.packed)).toString();
      return {
        status: 200,
        headers: new Headers({ ...Object.fromEntries([...kept.headers, ...answer.headers]) }),
        text,
      };
    }
    const etag = answer.headers.get('etag');
    if (answer.status === 200 && etag && !isFullLastPage(url, answer)) {
      // A copy, since zlib's result holds on to a larger buffer.
      const packed = new Uint8Array(await promisify(deflateRaw)(answer.text));
      const headers = [...answer.headers].filter(([name]) => ['link', 'x-oauth-scopes'].includes(name));
      this.#kept.set(key, { etag, headers, packed });
    } else if (answer.status < 500) {
      this.#kept.delete(key);
    }
    return answer;
  }
}

/** Such a page keeps its ETag when a further one appears, which would then be missed. */
function isFullLastPage(url: URL, { headers, text }: Answer): boolean {
  const size = url.searchParams.get('per_page');
  if (size === null || headers.get('link')?.includes('rel="next"')) return false;
  const items = jsonOf(text);
  return Array.isArray(items) && items.length >= Number(size);
}
