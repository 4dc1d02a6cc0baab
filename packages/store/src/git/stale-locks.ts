import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Git holds a lock for moments. The git of a server that was just killed may still be at work. */
const STALE_AFTER_MS = 10_000;

/**
 * Removes the lock files that a killed git left in the repositories below `folder`, which would refuse every later
 * push. Only for Veranda's own repositories, and before it writes to them.
 */
export async function removeStaleLocks(folder: string): Promise<void> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  await Promise.all(names.filter((name) => name.endsWith('.lock')).map((name) => removeIfStale(join(folder, name))));
}

async function removeIfStale(lock: string): Promise<void> {
  const takenAt = async (): Promise<number | undefined> => (await stat(lock).catch(() => undefined))?.mtimeMs;
  const taken = await takenAt();
  if (taken === undefined) return;
  await sleep(STALE_AFTER_MS - Math.min(STALE_AFTER_MS, Math.max(0, Date.now() - taken)));
  if ((await takenAt()) === taken) await rm(lock, { force: true });
}
