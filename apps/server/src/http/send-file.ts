import { baseNameOf, bytesOf, type PackageFile, VerandaError } from '@veranda/krm';
import type { Response } from 'express';

/** Always a download, and sandboxed: a package's HTML or SVG must never run as a page of this origin. */
export function sendFile(response: Response, path: string, file: PackageFile | undefined): void {
  if (!file) throw new VerandaError('not-found', 'no-such-file', `There is no file ${JSON.stringify(path)}.`);
  response.attachment(baseNameOf(path)).set('Content-Security-Policy', "default-src 'none'; sandbox");
  if (!/\.(png|jpe?g|gif|webp|avif|ico|svg)$/i.test(path)) response.type('application/octet-stream');
  response.send(Buffer.from(bytesOf(file)));
}
