import { type Files, KPTFILE, sameFiles, unlessTooLarge } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import type { ComputeDeps } from '../../basics/dependencies';
import type { Repository } from '../../catalog/repository';
import type { Revision } from '../../catalog/revision';
import { withMarks } from '../../files/marks/with-marks';
import { withoutMarks } from '../../files/marks/without-marks';

/** Not the approver, who would then have had a hand in the change. */
const BOOKKEEPER: Actor = { name: 'Veranda', email: 'marks@veranda.invalid' };

/** What to hand to a repository's store. Every write goes through here, since every read takes the marks off. */
export async function markedFor(
  { compute }: ComputeDeps,
  { settings, traits }: Repository,
  files: Files,
): Promise<Files> {
  if (!files.has(KPTFILE)) return files;
  // A draft always saves. One that is too large to mark cannot be proposed.
  const marked = settings.deployment
    ? await unlessTooLarge(compute(withMarks, files, traits.restatesFluxDefaults))
    : undefined;
  return marked ?? withoutMarks(files);
}

/** For a proposal that was pushed with git, or made by a release without marks.  */
export async function renewMarks({ compute }: ComputeDeps, proposal: Revision): Promise<Revision> {
  const { repository, stored } = proposal;
  if (proposal.isPlain || !repository.settings.deployment || !repository.traits.amendsProposals) return proposal;
  const held = await proposal.storedFiles();
  const files = await compute(withMarks, held, repository.traits.restatesFluxDefaults);
  if (sameFiles(files, held)) return proposal;
  const write = { key: stored, version: stored.version, actor: BOOKKEEPER, message: 'Mark what is not deployed' };
  return repository.write((store) => store.save({ ...write, files, amendsProposal: true }));
}
