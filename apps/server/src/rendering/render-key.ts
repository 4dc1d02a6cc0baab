import { createHash } from 'node:crypto';
import { type Files, type PackageFile, remembered } from '@veranda/krm';
import type { RenderRequest } from '@veranda/render';

// An edit leaves the other files of a snapshot the same objects, so only the edited one is hashed again.
const digestOf = remembered((file: PackageFile): string => `${file.mode} ${typeof file.content} ${hash(file.content)}`);

/** The same for two renders exactly when they are given the same. */
export function renderKey(files: Files, request: RenderRequest): string {
  const { explain = false, validate = true, waived = [], instead } = request;
  const listing = [...files.keys()].sort().map((path) => [path, digestOf(files.get(path) as PackageFile)]);
  return hash(JSON.stringify([explain, validate, waived.toSorted(), instead, listing]));
}

function hash(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('base64');
}
