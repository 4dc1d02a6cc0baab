import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@veranda/krm';
import { CacheFault } from './failures';

const CHECKSUM_LENGTH = 64;

/**
 * What was worked out from a clone, as JSON files in its folder, so that the next start need not ask git again. A file
 * that is damaged, or was written by another build, reads as missing. With no `build`, nothing is saved.
 */
export class SavedValues {
  constructor(
    private readonly folder: string,
    private readonly build: string | undefined,
  ) {}

  read<T>(name: string): T | undefined {
    if (this.build === undefined) return undefined;
    try {
      const bytes = readFileSync(this.#fileOf(name));
      const json = bytes.subarray(CHECKSUM_LENGTH);
      const isIntact = bytes.toString('latin1', 0, CHECKSUM_LENGTH) === this.#checksumOf(name, json);
      return isIntact ? JSON.parse(json.toString()) : undefined;
    } catch {
      return undefined;
    }
  }

  write(name: string, value: unknown): void {
    if (this.build === undefined) return;
    try {
      const json = Buffer.from(JSON.stringify(value));
      writeFileSync(this.#fileOf(name), Buffer.concat([Buffer.from(this.#checksumOf(name, json)), json]));
    } catch {
      // The disk is full, or the clone has been deleted. That only slows the next start.
    }
  }

  remove(name: string): void {
    try {
      rmSync(this.#fileOf(name), { force: true, recursive: true });
    } catch (error) {
      throw new CacheFault(messageOf(error));
    }
  }

  #fileOf(name: string): string {
    return join(this.folder, `veranda-${name}`);
  }

  #checksumOf(name: string, json: Buffer): string {
    return createHash('sha256').update(`${this.build}\n${name}\n`).update(json).digest('hex');
  }
}
