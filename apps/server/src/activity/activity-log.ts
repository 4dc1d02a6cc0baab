import { randomUUID } from 'node:crypto';
import { type Activity, activity } from '@veranda/api';
import { type Files, withTexts } from '@veranda/krm';
import type { ControlRepository } from '@veranda/store';
import { readRecord } from '@veranda/workflow';
import { z } from 'zod';

const FILE = 'activity.json';
/** Older entries stay in the branch's history. */
const KEPT = 2000;
const GATHER_MS = 5000;
const VERANDA = { name: 'Veranda', email: 'activity@veranda.invalid' };

const entries = z.array(activity);

/** Who did what, on a branch of the control repository that all replicas add to. */
export class ActivityLog {
  private pending: readonly Activity[] = [];
  private gathering: NodeJS.Timeout | undefined;

  constructor(private readonly branch: ControlRepository) {}

  /** It is stored a moment later, so that no write waits for a second push. */
  add(entry: Omit<Activity, 'id' | 'at'>): void {
    this.pending = [...this.pending.slice(1 - KEPT), { id: randomUUID(), at: new Date().toISOString(), ...entry }];
    this.flushSoon();
  }

  /** Newest first. */
  async list(): Promise<Activity[]> {
    const { pending } = this;
    return merged(await this.branch.read(), pending).reverse();
  }

  async close(): Promise<void> {
    await this.flush();
    clearTimeout(this.gathering);
  }

  private flushSoon(): void {
    this.gathering ??= setTimeout(() => {
      this.gathering = undefined;
      void this.flush();
    }, GATHER_MS);
  }

  private async flush(): Promise<void> {
    const batch = new Set(this.pending);
    if (batch.size === 0) return;
    try {
      await this.branch.update(VERANDA, 'Record activity', (files) => {
        const lines = merged(files, [...batch]).map((entry) => JSON.stringify(entry));
        return withTexts(files, [[FILE, `[\n${lines.join(',\n')}\n]\n`]]);
      });
      this.pending = this.pending.filter((entry) => !batch.has(entry));
    } catch {
      // The control repository cannot be reached, which the catalog reports.
      this.flushSoon();
    }
  }
}

/** By id, since a push whose answer was lost is made again. */
function merged(files: Files, added: readonly Activity[]): Activity[] {
  const all = [...(readRecord(entries, files.get(FILE)) ?? []), ...added];
  return [...new Map(all.map((entry) => [entry.id, entry])).values()]
    .sort((a, b) => a.at.localeCompare(b.at))
    .slice(-KEPT);
}
