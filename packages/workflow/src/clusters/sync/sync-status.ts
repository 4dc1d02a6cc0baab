import type { Delivery, Health } from '../tools/delivery';

/** How a delivery stands to the branch. Its health is that of the branch's content, so it is known only once that is there. */
export interface SyncStatus {
  readonly sync: 'synced' | 'out-of-sync' | 'pinned' | 'suspended' | 'failed' | 'unknown';
  readonly health: Health;
  readonly message: string;
}

/** What git says, for one package or for all that a delivery reads. */
export interface Evidence {
  readonly isPinned: boolean;
  /** Why nothing can be compared, if so. */
  readonly obstacle: string | undefined;
  /** Whether that is because it reads nothing from there. */
  readonly isAside: boolean;
  /** Why it may lack something although it has the branch's files. */
  readonly doubt: string | undefined;
  /** Whether what it reads at a commit differs from the branch. Undefined if that commit cannot be read. */
  differsAt(commit: string): boolean | undefined;
}

export function syncStatusOf(
  delivery: Delivery,
  { isPinned, obstacle, isAside, doubt, differsAt }: Evidence,
): SyncStatus {
  const { state, commit, failure, message, ref } = delivery;
  if (state === 'suspended') return { sync: 'suspended', health: 'suspended', message };
  // The branch may have put right what failed.
  if (failure && !(failure.commit && differsAt(failure.commit)))
    return { sync: 'failed', health: 'degraded', message: failure.message };
  const unknown = (reason: string): SyncStatus => ({ sync: 'unknown', health: 'unknown', message: reason });
  if (state === 'unknown' || isAside) return unknown(isAside ? (obstacle ?? '') : message);

  const differs = differsAt(commit);
  if (isPinned && 'name' in ref && (differs ?? !obstacle))
    return { sync: 'pinned', health: 'unknown', message: `It is held at ${ref.name}, and does not follow the branch.` };
  if (state === 'pending') {
    const health = delivery.health === 'progressing' && !failure ? 'progressing' : 'unknown';
    return { sync: 'out-of-sync', health, message: failure ? `An earlier commit failed: ${failure.message}` : message };
  }
  if (obstacle) return unknown(obstacle);
  if (differs === undefined) return unknown('It has applied a commit that Veranda has not seen, or cannot read.');
  if (differs)
    return {
      sync: 'out-of-sync',
      health: 'unknown',
      message: 'The branch has changed since the commit that it applied.',
    };
  if (doubt) return delivery.health === 'degraded' ? { sync: 'unknown', health: 'degraded', message } : unknown(doubt);
  return { sync: 'synced', health: delivery.health, message };
}
