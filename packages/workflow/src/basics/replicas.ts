// Every copy of a remote may be behind, since another replica or a plain push may just have written to it.

import { type Files, hasCode } from '@veranda/krm';
import type { ControlRepository } from '@veranda/store';

interface Copy {
  refresh(): Promise<void>;
}

/** For a lookup: a miss is believed only once each copy has been refreshed. */
export async function findOrRefresh<T>(find: () => T | Promise<T>, ...copies: Copy[]): Promise<T> {
  for (const copy of copies) {
    const found = await find();
    if (found) return found;
    await copy.refresh();
  }
  return find();
}

/** For a decision that no lease protects. */
export async function readLatest(branch: ControlRepository): Promise<Files> {
  await branch.refresh();
  return branch.read();
}

/** For a write: if someone else wrote between `read` and `write`, both run again. A failure of `read` is final. */
export async function retryLostRace<Read extends { readonly repository: Copy }, Result>(
  attempts: number,
  read: () => Promise<Read>,
  write: (found: Read) => Promise<Result>,
  codes: readonly string[] = ['stale-version'],
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    const found = await read();
    try {
      return await write(found);
    } catch (error) {
      if (attempt === attempts || !codes.some((code) => hasCode(error, code))) throw error;
      await found.repository.refresh();
    }
  }
}
