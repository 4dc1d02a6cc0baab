import { type Files, VerandaError, withTexts } from '@veranda/krm';
import type { Actor, ControlRepository } from '@veranda/store';
import { z } from 'zod';
import { readLatest } from '../basics/replicas';
import { countOf } from '../basics/words';
import type { Accounts } from './accounts';
import { readRecord, recordedActor, recordText } from './record-file';

const pathOf = (revisionId: string): string => `deletion-proposers/${revisionId}.json`;

/** Who proposed each deletion, where someone else must approve it. Not every store keeps a note of that. */
export class DeletionProposers {
  constructor(
    private readonly records: ControlRepository,
    private readonly accounts: Accounts,
  ) {}

  async note(revisionIds: readonly string[], actor: Actor): Promise<void> {
    if (revisionIds.length === 0) return;
    const subject = revisionIds.length === 1 ? revisionIds[0] : countOf(revisionIds.length, 'revision');
    await this.records.update(actor, `Note who proposes to delete ${subject}`, (files) =>
      withTexts(
        files,
        revisionIds.map((id) => [pathOf(id), recordText([...proposersIn(files, id), actor])]),
      ),
    );
  }

  /** Runs `decide`, unless it approves for someone who proposed. Either way of deciding ends the proposal, unless it `waits`. */
  async decide<T>(
    id: string,
    actor: Actor,
    isApproval: boolean,
    decide: () => Promise<T>,
    waits = (_decided: T): boolean => false,
  ): Promise<T> {
    const known = proposersIn(await readLatest(this.records), id);
    if (isApproval && known.some(await this.accounts.matcherFor(actor))) {
      const reason = 'You proposed this deletion, so someone else must approve it.';
      throw new VerandaError('conflict', 'blocked', reason, { reasons: [reason] });
    }
    const decided = await decide();
    if (waits(decided)) return decided;
    await this.records.update(actor, `Close the proposal to delete ${id}`, (files) => {
      // Whoever has proposed it again meanwhile stays.
      const later = proposersIn(files, id).slice(known.length);
      return withTexts(files, [[pathOf(id), later.length > 0 ? recordText(later) : null]]);
    });
    return decided;
  }
}

function proposersIn(files: Files, revisionId: string): Actor[] {
  return readRecord(z.array(recordedActor), files.get(pathOf(revisionId))) ?? [];
}
