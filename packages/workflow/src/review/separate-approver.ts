import { type Files, VerandaError, withTexts } from '@veranda/krm';
import type { Actor, ControlRepository } from '@veranda/store';
import { z } from 'zod';
import type { Revision } from '../catalog/revision';
import { readRecord, recordedActor, recordText } from '../control/record-file';
import type { Check } from './checks';

const pathOf = ({ id }: Revision): string => `deletion-proposers/${id}.json`;
const isAmong = (actor: Actor, others: readonly Actor[]): boolean =>
  others.some(({ email }) => email.toLowerCase() === actor.email.toLowerCase());

/** The optional rule that nobody approves a change that they had a hand in. */
export class SeparateApprover {
  /** Porch keeps no note of who proposed a deletion, so that goes on the records branch, for both stores. */
  constructor(private readonly records: ControlRepository) {}

  async check({ repository, stored }: Revision, approver: Actor): Promise<Check> {
    if (repository.settings.cluster) {
      // Porch's steps are kept in the control repository, where another replica may just have added one.
      await this.records.refresh();
      await repository.store.refresh();
    }
    const steps = await repository.store.history(stored);
    const authors = steps
      .filter(({ action }) => action !== 'rejected')
      .flatMap(({ actor, rewrittenBy = actor }) => [actor, rewrittenBy]);
    const passed = !isAmong(approver, authors);
    const summary = passed
      ? 'You had no hand in this change'
      : 'You wrote or proposed this, so someone else must approve it';
    return { name: 'approver', passed, summary, details: [] };
  }

  async noteDeletionProposer(revision: Revision, actor: Actor): Promise<void> {
    await this.records.update(actor, `Note who proposes to delete ${revision.id}`, (files) => {
      const earlier = proposersIn(files, revision);
      return withTexts(files, [[pathOf(revision), recordText([...earlier, actor])]]);
    });
  }

  /** Runs `decide`, unless it approves for someone who proposed. Either way of deciding ends the proposal. */
  async decideDeletion<T>(revision: Revision, actor: Actor, isApproval: boolean, decide: () => Promise<T>): Promise<T> {
    // The proposal may have gone through another replica.
    await this.records.refresh();
    const known = proposersIn(await this.records.read(), revision);
    if (isApproval && isAmong(actor, known)) {
      const reason = 'You proposed this deletion, so someone else must approve it.';
      throw new VerandaError('conflict', 'blocked', reason, { reasons: [reason] });
    }
    const decided = await decide();
    await this.records.update(actor, `Close the proposal to delete ${revision.id}`, (files) => {
      // Whoever has proposed it again meanwhile stays.
      const later = proposersIn(files, revision).slice(known.length);
      return withTexts(files, [[pathOf(revision), later.length > 0 ? recordText(later) : null]]);
    });
    return decided;
  }
}

function proposersIn(files: Files, revision: Revision): Actor[] {
  return readRecord(z.array(recordedActor), files.get(pathOf(revision))) ?? [];
}
