import { VerandaError } from '@veranda/krm';
import type { Actor, Lifecycle } from '@veranda/store';
import type { CatalogDeps } from './catalog';
import type { Revision } from './revision';

/** A request to change a revision: who asks, the version that they saw, and why. */
export interface Intent {
  readonly id: string;
  readonly version: string;
  readonly actor: Actor;
  readonly message?: string;
  /** For an approval: the ids of the risks that its approver accepts. */
  readonly acknowledge?: readonly string[] | 'all' | undefined;
  /** For the approval of a plain proposal: the state of the branch that it was checked against. */
  readonly onto?: string | undefined;
  /** For a proposal: the digests of the remote bases that can move under it. */
  readonly bases?: string[] | undefined;
}

/** The revision that an intent names, if it may be changed and is still as its author saw it. */
export async function revisionAsSeen(
  deps: CatalogDeps,
  { id, version }: Intent,
  ...lifecycles: Lifecycle[]
): Promise<Revision> {
  const revision = await deps.catalog.revision(id, version);
  await revision.repository.requireWritable();
  if (revision.stored.version !== version) {
    const { updatedBy, lifecycle } = revision.stored;
    const message = `${updatedBy.name} changed ${revision.label} after you read it; it is now ${STATES[lifecycle]}. Look at it again.`;
    throw new VerandaError('conflict', 'stale-version', message);
  }
  requireLifecycle(revision, ...lifecycles);
  return revision;
}

const STATES: Record<Lifecycle, string> = {
  Draft: 'a draft',
  Proposed: 'proposed',
  Published: 'published',
  DeletionProposed: 'proposed for deletion',
};

export function requireLifecycle({ stored: { lifecycle }, label }: Revision, ...allowed: Lifecycle[]): void {
  if (allowed.includes(lifecycle)) return;
  const needed = allowed.map((state) => STATES[state]).join(' or ');
  throw new VerandaError(
    'conflict',
    'wrong-lifecycle',
    `${label} is ${STATES[lifecycle]}, and this needs it to be ${needed}.`,
  );
}
