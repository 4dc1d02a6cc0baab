import { randomUUID } from 'node:crypto';
import { VerandaError, withTexts } from '@veranda/krm';
import type { Clock, ControlRepository, HistoryEntry, StoredRevision } from '@veranda/store';
import { z } from 'zod';
import { beginningOf, belongsTo } from './beginning';
import { readRecord, recordedActor, recordText } from './record-file';

const storedWaiver = z.object({
  id: z.string(),
  function: z.string(),
  /** The revision's id, or null for wherever the function is used. */
  revision: z.string().nullable(),
  reason: z.string(),
  by: recordedActor,
  at: z.string(),
  /** The stamp of the revision's first step, which tells it from others of its name. */
  began: z.string().optional(),
  /** For a change from a fork, whose author may push anything next: the one commit that it holds for. */
  version: z.string().optional(),
});

/** A record that someone accepted a render in which a function could not run. */
export type Waiver = z.infer<typeof storedWaiver>;

const pathOf = (id: string): string => `waivers/${id}.json`;

/** Those of the waivers that may apply to a revision of this name. */
export function coverOf(waivers: readonly Waiver[], revisionId: string): Waiver[] {
  return waivers.filter(({ revision }) => revision === null || revision === revisionId);
}

/** What waivers need to know of revisions. */
interface Revisions {
  /** Undefined for a draft that is yet to be written, or that git has just deleted. */
  historyOf(id: string): Promise<readonly HistoryEntry[] | undefined>;
  findRevision(id: string): { readonly stored: StoredRevision } | undefined;
}

/** One file each, on the records branch of the control repository. */
export class Waivers {
  constructor(
    private readonly records: ControlRepository,
    private readonly revisions: Revisions,
    private readonly clock: Clock,
  ) {}

  /** A damaged record waives nothing, so the render that it covered shows as incomplete again. */
  async all(): Promise<Waiver[]> {
    return [...(await this.records.read())].flatMap(([path, file]) =>
      path.startsWith('waivers/') ? (readRecord(storedWaiver, file) ?? []) : [],
    );
  }

  async applyingTo(revisionId: string): Promise<Waiver[]> {
    const cover = coverOf(await this.all(), revisionId);
    const steps = cover.some(({ revision }) => revision !== null)
      ? await this.revisions.historyOf(revisionId)
      : undefined;
    const version = this.forkVersionOf(revisionId);
    return cover.filter(
      (waiver) => waiver.revision === null || (steps && belongsTo(steps, waiver) && waiver.version === version),
    );
  }

  async find(id: string): Promise<Waiver | undefined> {
    return readRecord(storedWaiver, (await this.records.read()).get(pathOf(id)));
  }

  async grant(terms: Omit<Waiver, 'id' | 'at' | 'began' | 'version'>): Promise<Waiver> {
    const scope = terms.revision !== null && {
      began: beginningOf((await this.revisions.historyOf(terms.revision)) ?? []),
      version: this.forkVersionOf(terms.revision),
    };
    const waiver = { id: randomUUID(), ...terms, at: new Date(this.clock.now()).toISOString(), ...scope };
    const text = recordText(waiver);
    await this.records.update(terms.by, `Waive ${terms.function}`, (files) =>
      withTexts(files, [[pathOf(waiver.id), text]]),
    );
    return waiver;
  }

  async withdraw(id: string, actor: Waiver['by']): Promise<void> {
    await this.records.update(actor, 'Withdraw a waiver', (files) => {
      if (!files.has(pathOf(id))) throw new VerandaError('not-found', 'no-such-waiver', 'There is no such waiver.');
      return withTexts(files, [[pathOf(id), null]]);
    });
  }

  /** A later draft may take the name of a discarded one, and must not inherit its waivers. */
  async forgetRevision(revisionId: string, actor: Waiver['by']): Promise<void> {
    const own = (await this.all()).filter(({ revision }) => revision === revisionId);
    if (own.length === 0) return;
    await this.records.update(actor, `Forget the waivers of ${revisionId}`, (files) =>
      withTexts(
        files,
        own.map(({ id }) => [pathOf(id), null]),
      ),
    );
  }

  private forkVersionOf(revisionId: string): string | undefined {
    const stored = this.revisions.findRevision(revisionId)?.stored;
    return stored?.isUntrusted ? stored.version : undefined;
  }
}
