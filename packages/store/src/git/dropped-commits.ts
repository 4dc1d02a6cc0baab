import { appendFile, readFile } from 'node:fs/promises';
import { asCacheFault } from './failures';

/** The commits that a force-push took off each branch, as lines of `<id> <ref>`. It outlives the repair of its clone. */
export class DroppedCommits {
  constructor(private readonly file: string) {}

  async add(ref: string, ids: readonly string[]): Promise<void> {
    await appendFile(this.file, ids.map((id) => `${id} ${ref}\n`).join('')).catch(asCacheFault);
  }

  async of(ref: string): Promise<Set<string>> {
    const text = await readFile(this.file, 'utf8').catch((error: NodeJS.ErrnoException) =>
      error.code === 'ENOENT' ? '' : asCacheFault(error),
    );
    const lines = text.split('\n').map((line) => line.split(' '));
    return new Set(lines.flatMap(([id = '', name]) => (name === ref ? id : [])));
  }
}
