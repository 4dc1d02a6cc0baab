import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** Archives on the disk, by digest. Without a folder, or with one that cannot be used, a chart is only fetched again. */
export class ChartCache {
  constructor(private readonly folder: string | undefined) {}

  /** The archive that was saved under a pin. */
  async pinned(pin: string): Promise<Buffer | undefined> {
    return this.archive((await this.#read(pin))?.toString());
  }

  async archive(digest: string | undefined): Promise<Buffer | undefined> {
    const bytes = digest === undefined ? undefined : await this.#read(`${digest}.tgz`);
    return bytes && sha256(bytes) === digest ? bytes : undefined;
  }

  async save(bytes: Buffer, pin: string): Promise<void> {
    const digest = sha256(bytes);
    await this.#write(`${digest}.tgz`, bytes);
    await this.#write(pin, digest);
  }

  async #read(name: string): Promise<Buffer | undefined> {
    return this.folder === undefined ? undefined : readFile(join(this.folder, name)).catch(() => undefined);
  }

  async #write(name: string, content: Buffer | string): Promise<void> {
    if (this.folder === undefined) return;
    const unfinished = join(this.folder, randomUUID());
    await mkdir(this.folder, { recursive: true, mode: 0o700 })
      .then(() => writeFile(unfinished, content, { mode: 0o600 }))
      .then(() => rename(unfinished, join(this.folder ?? '', name)))
      .catch(() => undefined);
  }
}
