import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const KEPT_MS = 7 * 24 * 3600 * 1000;

/** What kustomize printed, on the disk, for the next process. A folder that cannot be used only costs a build. */
export class SavedBuilds {
  constructor(
    private readonly folder: string,
    private readonly options: { readonly refresh?: boolean | undefined } = {},
  ) {}

  /** Answers at once, so that on a miss kustomize starts before the caller turns to other work. */
  read(key: string): string | undefined {
    try {
      return this.options.refresh ? undefined : readFileSync(join(this.folder, key), 'utf8');
    } catch {
      return undefined;
    }
  }

  async save(key: string, manifests: string): Promise<void> {
    if (!holdsSecretValues(manifests)) await this.#write(key, manifests).catch(() => {});
  }

  async #write(key: string, manifests: string): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const unfinished = join(this.folder, randomUUID());
    await writeFile(unfinished, manifests, { mode: 0o600 });
    await rename(unfinished, join(this.folder, key));
    const paths = (await readdir(this.folder)).map((name) => join(this.folder, name));
    await Promise.all(paths.map(removeIfOld));
  }
}

async function removeIfOld(path: string): Promise<void> {
  if ((await stat(path)).mtimeMs < Date.now() - KEPT_MS) await rm(path, { force: true });
}

/** Their source may be a file that was decrypted for this build alone. */
function holdsSecretValues(manifests: string): boolean {
  return manifests.split(/^---$/m).some((text) => /^kind: Secret$/m.test(text) && /^(data|stringData):$/m.test(text));
}
