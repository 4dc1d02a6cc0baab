import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** What a full disk, a power cut or a failing drive does to a file. `at` chooses a place in it. */
export const DAMAGE = {
  removed: () => undefined,
  emptied: () => Buffer.alloc(0),
  'cut short': (bytes, at) => bytes.subarray(0, at % bytes.length),
  zeroed: (bytes, at) => bytes.fill(0, at % bytes.length || 0),
  'a bit flipped': (bytes, at) =>
    bytes.map((byte, index) => (index === at % bytes.length ? byte ^ (1 << (at % 7)) : byte)),
} satisfies Record<string, (bytes: Buffer, at: number) => Uint8Array | undefined>;

export function filesBelow(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .sort();
}

export function damage(file: string, kind: keyof typeof DAMAGE, at: number): void {
  const bytes = DAMAGE[kind](readFileSync(file), at);
  // Git's objects are read-only.
  rmSync(file);
  if (bytes) writeFileSync(file, bytes);
}
