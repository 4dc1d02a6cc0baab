import type { Files } from '@veranda/krm';
import type { TargetChange } from '@veranda/targets';
import type { Revision } from '../catalog/revision';
import type { DraftContent } from '../merging/conflicts';
import type { PastPromotion, PromotionRecords } from '../records/promotions';
import type { DraftDeps } from '../revisions/drafts/create-draft';
import type { TargetDeps } from '../targets/indexes';

export type EditDeps = DraftDeps & TargetDeps & { readonly promotions: PromotionRecords };

export type Promoted = Pick<PastPromotion, 'from' | 'to' | 'commit' | 'follows'>;

/** What an edit does to a package, or to one of its targets. */
export interface Outcome {
  readonly target?: string;
  /** `skipped`: a target that nobody named does not build, so nothing can be said of it. */
  readonly status: 'changed' | 'conflicts' | 'unchanged' | 'skipped' | 'failed';
  readonly message: string;
  /** What deserves a look. */
  readonly notes: readonly string[];
  /** The inputs of functions that it goes into, each as a sentence. */
  readonly settings?: readonly string[];
  /** The files that it changes. */
  readonly sources?: { readonly before: Files; readonly after: Files };
  readonly built?: TargetChange | undefined;
}

/** An edit of one package, worked out and not yet written. */
export interface Plan {
  /** What the branch holds. For the package `.`, it includes the files that change. */
  readonly base: Revision;
  /** Undefined if nothing changes. */
  readonly content?: DraftContent | undefined;
  readonly outcomes: readonly Outcome[];
  /** For a promotion: what its draft takes in. */
  readonly promoted?: readonly Promoted[] | undefined;
}

export function unchanged(isMatched: boolean, notes: readonly string[] = []): Outcome {
  if (notes.length > 0 || !isMatched) return { status: 'unchanged', message: 'Nothing to change', notes };
  return { status: 'unchanged', message: 'Already so', notes };
}

/** Equal for two revisions with the same content. */
export function stateOf({ stored }: Revision): string {
  return stored.tree ?? stored.version;
}
