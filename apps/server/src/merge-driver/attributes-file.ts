import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { VerandaError } from '@veranda/krm';
import { DRIVER } from './own-rules';

/** Maps each byte to a character, so that the lines of others stay as they are in any encoding. */
const BYTES = 'latin1';
const BYTE_ORDER_MARK = /^\xEF\xBB\xBF/;
const OWN_LINE = new RegExp(`^(?:"(?:[^"\\\\\\n]|\\\\.)*"|[^\\s#"]\\S*) merge=${DRIVER}\\r?(?:\\n|$)`, 'gm');

export function readAttributes(file: string): string {
  return existsSync(file) ? readFileSync(file, BYTES) : '';
}

/** An empty file goes, unless it is a link, as into a repository of dotfiles. */
export function writeAttributes(file: string, text: string): void {
  if (text === readAttributes(file)) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, BYTES);
  if (text === '' && lstatSync(file).isFile()) rmSync(file);
}

export function namesDriver(text: string): boolean {
  return withPatterns(text, []) !== text;
}

/** Gives the driver these patterns in place of those it had. They come first, since later lines overrule them. */
export function withPatterns(text: string, patterns: readonly string[]): string {
  const [mark = ''] = BYTE_ORDER_MARK.exec(text) ?? [];
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = patterns.map((pattern) => `${quoted(pattern)} merge=${DRIVER}${lineEnd}`);
  return mark + Buffer.from(lines.join('')).toString(BYTES) + text.slice(mark.length).replace(OWN_LINE, '');
}

function quoted(pattern: string): string {
  if (pattern === '' || /^!|^\[attr\]|\/$|\p{Cc}/u.test(pattern)) {
    const message = `${JSON.stringify(pattern)} is no pattern for files in .gitattributes. Write one such as 'deploy/**/*.yaml'.`;
    throw new VerandaError('invalid', 'bad-pattern', message);
  }
  return /^[!-~]+$/.test(pattern) && !/^[#"]/.test(pattern) ? pattern : JSON.stringify(pattern);
}
