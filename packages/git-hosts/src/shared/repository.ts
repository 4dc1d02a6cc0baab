import type { Send } from '../connection/connection';
import type { BranchRules } from '../git-host';
import type { Sleep } from './merging';

/** What each kind of host is built from. */
export interface Repository {
  /** The host's name, for messages. */
  readonly hostName: string;
  /** Where its API begins, such as `https://git.example.com/api/v4`. */
  readonly api: string;
  /** Such as `team/config`. */
  readonly path: string;
  readonly send: Send;
  readonly sleep: Sleep;
}

export const NO_RULES: Omit<BranchRules, 'lacks'> = { needsPullRequest: false, needsSignatures: false };
