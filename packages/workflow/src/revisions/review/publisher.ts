import type { Intent } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import { changeLifecycle, removeRevision } from './steps';

/** Takes an approved change to the branch. The checks have passed by then. */
export interface Publisher {
  /** Hears that a revision, or its deletion, has been proposed, taken back or discarded. */
  follow(revision: Revision, intent: Intent): Promise<void>;
  /** The answer is still a proposal if it waits for the git host. */
  publish(proposal: Revision, intent: Intent): Promise<Revision>;
  /**
   * For an approved deletion: takes a tag away, or a package off the branch. It gives the revision if that waits for the
   * git host. `prepare` runs only before a deletion that is done at once.
   */
  withdraw(revision: Revision, intent: Intent, prepare: () => Promise<void>): Promise<Revision | undefined>;
  /** For many steps at once in these repositories. The caller must `send` it. */
  together(repositories: readonly string[]): Bulk;
}

/** A publisher that keeps what needs a pull request until the end. */
export interface Bulk extends Publisher {
  has(id: string): boolean;
  /** Gives a function that says in words what a revision now waits for. That rejects for an approval that failed. */
  send(): Promise<(id: string) => Promise<string | undefined>>;
}

/** Does it at once, with Veranda's own credential. */
export const pushPublisher: Pick<Publisher, 'publish' | 'withdraw'> = {
  publish: (proposal, intent) => changeLifecycle(proposal, intent, 'Published'),
  async withdraw(revision, intent, prepare): Promise<undefined> {
    // The branch changes last, so a failure on the way leaves a proposal that can be approved again.
    await prepare();
    await removeRevision(revision, intent);
  },
};
