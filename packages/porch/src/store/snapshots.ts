import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Files, filesFromTexts, textsOf } from '@veranda/krm';
import { MIB, type RevisionKey } from '@veranda/store';
import { LRUCache } from 'lru-cache';

const VERSION = /^\w+-\w+$/;

/** Renders and parses are cached by the identity of files, so the same version should give the same object. */
const recent = new LRUCache<string, Files>({
  maxSize: 32 * MIB,
  sizeCalculation: (files) => [...files.values()].reduce((sum, { content }) => sum + content.length, 1),
});

/** Every version whose files this server has seen, since Porch serves only the current one. It may be deleted. */
export class Snapshots {
  constructor(private readonly folder: string) {}

  async get(key: RevisionKey, version: string): Promise<Files | undefined> {
    if (!VERSION.test(version)) return undefined;
    const path = join(this.#folderOf(key), version);
    const files =
      recent.get(path) ??
      (await readFile(path, 'utf8')
        .then((text) => filesFromTexts(JSON.parse(text)))
        .catch(() => undefined));
    recent.set(path, files);
    return files;
  }

  async put(key: RevisionKey, version: string, files: Files): Promise<void> {
    const folder = this.#folderOf(key);
    const unfinished = join(folder, `.${randomUUID()}`);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(unfinished, JSON.stringify(textsOf(files)));
    await rename(unfinished, join(folder, version));
    recent.set(join(folder, version), files);
  }

  /** With the time at which each was first read. */
  async versions(key: RevisionKey): Promise<{ version: string; at: string }[]> {
    const folder = this.#folderOf(key);
    const names = (await readdir(folder).catch(() => [])).filter((name) => VERSION.test(name));
    return Promise.all(
      names.map(async (version) => ({ version, at: (await stat(join(folder, version))).mtime.toISOString() })),
    );
  }

  /** A later draft may take the name of a discarded one. */
  async forget(key: RevisionKey): Promise<void> {
    const folder = this.#folderOf(key);
    for (const { version } of await this.versions(key)) recent.delete(join(folder, version));
    await rm(folder, { recursive: true, force: true });
  }

  #folderOf(key: RevisionKey): string {
    return join(
      this.folder,
      createHash('sha256').update(`${key.package}\n${key.workspace}`).digest('hex').slice(0, 24),
    );
  }
}
