import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { fileFromBytes, textOf, VerandaError } from '@veranda/krm';

/** A file that a flag names, without its byte order mark. `-` is stdin. */
export async function readText(path: string): Promise<string> {
  if (path !== '-' && !existsSync(path))
    throw new VerandaError('not-found', 'no-such-file', `There is no file ${path}.`);
  const text = textOf(fileFromBytes(await (path === '-' ? buffer(process.stdin) : readFile(path))));
  if (text !== undefined) return text.replace(/^\uFEFF/, '');
  throw new VerandaError('invalid', 'not-utf-8', `${path} is not UTF-8 text. Save it as UTF-8.`);
}
