import type { Intent } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import { changeLifecycle, removeRevision } from './steps';

/** Takes an approved change to the branch. The checks have passed by then. */
export interface Publisher {
  publish(proposal: Revision, intent: Intent): Promise<Revision>;
  /** For an approved deletion: takes a tag away, or a package off the branch. */
  withdraw(revision: Revision, intent: Intent): Promise<void>;
}

/** Does it at once, with Veranda's own credential. */
export const pushPublisher: Publisher = {
  publish: (proposal, intent) => changeLifecycle(proposal, intent, 'Published'),
  withdraw: removeRevision,
};
