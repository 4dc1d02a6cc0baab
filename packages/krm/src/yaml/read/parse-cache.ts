import { LRUCache } from 'lru-cache';
import type { YamlDocument } from '../nodes';
import type { YamlFile } from '../yaml-file';

/** An entry with its node and its value, as measured in V8. */
const ENTRY_BYTES = 300;
const RECORD_BYTES = 200;

function bytesOf({ text, entryCount = 0 }: YamlDocument): number {
  return RECORD_BYTES + 2 * text.length + ENTRY_BYTES * entryCount;
}

function cachesOf(bytes: number): { documents: LRUCache<string, YamlDocument>; files: LRUCache<string, YamlFile> } {
  const fileBytes = ({ parts }: YamlFile, text: string): number =>
    parts.reduce((sum, { document }) => sum + bytesOf(document), RECORD_BYTES + text.length);
  return {
    documents: new LRUCache({ maxSize: bytes, sizeCalculation: bytesOf }),
    // An upgrade reads each of its files dozens of times. These mostly hold documents that the other cache holds too.
    files: new LRUCache({ maxSize: bytes, sizeCalculation: fileBytes }),
  };
}

/** What this thread has parsed, by its text. It is weighed by its entries, since a short text may hold many. */
export const parseCache = cachesOf(320 * 2 ** 20);

/** Empties the cache, and gives it another size. */
export function limitParseCache(bytes: number): void {
  newParseCache(bytes)();
}

/** For a thread that keeps one cache for each kind of work. The function that it gives puts this one in use. */
export function newParseCache(bytes: number): () => void {
  const caches = cachesOf(bytes);
  return () => void Object.assign(parseCache, caches);
}
