import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';

/** Differs between any two builds of the server, whatever their version numbers. `installation` is the bundle's folder. */
export function buildId(installation: URL): string {
  const chunks = new URL('chunks/', installation);
  const hash = createHash('sha256');
  for (const name of readdirSync(chunks).sort()) hash.update(readFileSync(new URL(name, chunks)));
  return hash.digest('hex');
}
