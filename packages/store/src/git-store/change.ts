import type { Clone } from '../git/clone';
import type { CommitSource } from '../git/fast-import';
import type { Snapshot } from '../snapshot';
import type { GuardStep } from './guard';
import type { GitRepository } from './layout';
import type { Listing } from './listing';

/** The state of the remote that a write is worked out from. */
export interface RemoteState {
  readonly clone: Clone;
  readonly repository: GitRepository;
  readonly listing: Listing;
  snapshotAt(commit: string | undefined): Promise<Snapshot>;
}

/** What a write does to Porch's refs. The store adds the guards. */
export interface Change extends GuardStep {
  /** Null deletes. None if there is nothing to do. */
  readonly updates: readonly (readonly [ref: string, target: CommitSource | null])[];
  /** The ref that holds the revision afterwards. */
  readonly ref: string;
  /** Folders besides the package's own whose guards must advance. */
  readonly alsoGuards?: readonly string[];
}
