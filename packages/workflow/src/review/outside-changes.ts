import type { Revision } from '../catalog/revision';
import { revisionAsSeen } from '../drafts/draft-content';
import type { Intent, Services } from '../services';
import { countOf } from '../words';
import type { Check } from './checks';

const MOST_NAMED = 50;
const REMEDY =
  'Approving publishes the package alone. Set these changes aside on a branch of their own, or revert them with git.';

/** None unless someone pushed a commit to the draft's branch that reaches outside the package. */
export async function outsideChecks({ repository, stored }: Revision): Promise<Check[]> {
  const files = await repository.store.outsideChanges(stored);
  if (files.length === 0) return [];
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : '';
  const summary = `Its commits change ${countOf(files.length, 'file')} outside the package`;
  return [
    { name: 'outside', passed: false, summary, details: [`${files.slice(0, MOST_NAMED).join(', ')}${more}.`, REMEDY] },
  ];
}

/** Moves those changes to a new branch, where they can be merged with git. */
export async function setAside(services: Services, intent: Intent): Promise<Revision> {
  const { repository, stored } = await revisionAsSeen(services, intent, 'Draft', 'Proposed');
  return repository.write((store) => store.setAside({ key: stored, version: stored.version, actor: intent.actor }));
}
