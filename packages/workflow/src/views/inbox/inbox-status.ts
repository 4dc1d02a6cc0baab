import { messageOf } from '@veranda/krm';
import type { HistoryEntry } from '@veranda/store';
import type { Revision } from '../../catalog/revision';
import { type CheckDeps, underCheck } from '../../checks/list/check';
import { checkContent, checksOf } from '../../checks/run-checks';

/** What an open revision waits for. */
export interface InboxStatus {
  readonly kind:
    | 'review'
    | 'pull-request'
    | 'deletion'
    | 'conflicts'
    | 'failing'
    | 'build'
    | 'policy'
    | 'draft'
    | 'unchecked';
  readonly summary: string;
  /** For a build: the folder that fails. */
  readonly overlay?: string | undefined;
  /** The summary without a build's own words, which may quote a remote base. */
  readonly guarded?: string;
  /** Whether the check itself failed, which it may not do next time. */
  readonly isError?: boolean;
}

/** For a draft this takes a render, and perhaps a build. It never rejects. */
export async function inboxStatusOf(deps: CheckDeps, revision: Revision): Promise<InboxStatus> {
  const { lifecycle, updatedBy } = revision.stored;
  if (lifecycle === 'DeletionProposed') return deletionStatusOf(revision);
  try {
    if (revision.stored.foreign && lifecycle === 'Proposed') return await foreignStatusOf(deps, revision);
    return (lifecycle === 'Draft' && (await faultOf(deps, revision))) || (await lastStepOf(revision));
  } catch (error) {
    // A damaged record of conflicts is explained on their tab.
    const kind =
      lifecycle === 'Proposed' ? firstGlance(revision).kind : revision.hasConflicts ? 'conflicts' : 'failing';
    return { kind, summary: `Last changed by ${updatedBy.name}. ${messageOf(error)}`, isError: true };
  }
}

/** What can be said from the index alone. */
export function firstGlance({ stored, hasConflicts }: Revision): InboxStatus {
  const summary = `Last changed by ${stored.updatedBy.name}`;
  if (stored.lifecycle === 'DeletionProposed') return { kind: 'deletion', summary: deletionWords(stored) };
  if (stored.lifecycle === 'Proposed') return { kind: stored.foreign ? 'pull-request' : 'review', summary };
  return { kind: hasConflicts ? 'conflicts' : 'unchecked', summary };
}

/** What it changes, or what fails. A check's summary quotes no file. */
async function foreignStatusOf(deps: CheckDeps, revision: Revision): Promise<InboxStatus> {
  const isClashing = (await revision.baseline()).stale;
  const checks = await checksOf(deps, revision);
  const shown =
    checks.find(({ passed, name }) => !passed && name !== 'staleness') ?? checks.find(({ name }) => name === 'targets');
  const clash = isClashing ? [`${revision.repository.settings.branch} has changed the same files`] : [];
  return { kind: 'pull-request', summary: [shown?.summary ?? [], clash].flat().join('. ') };
}

function deletionWords({ onBranch }: Revision['stored']): string {
  return onBranch ? 'Removal from the branch proposed' : 'Proposed for deletion';
}

async function deletionStatusOf({ repository, stored }: Revision): Promise<InboxStatus> {
  const request = await repository.store.deletionRequest(stored).catch(() => undefined);
  const proposed = deletionWords(stored);
  return { kind: 'deletion', summary: request ? byWhom(proposed, request) : proposed };
}

/** What keeps a draft from being proposed, as the kind of item that leads to where it is fixed. */
async function faultOf(deps: CheckDeps, revision: Revision): Promise<InboxStatus | undefined> {
  const failed = (await checkContent(underCheck(deps, revision))).find(({ passed }) => !passed);
  if (!failed?.fault) return undefined;
  const {
    fault: { kind },
    summary,
    details: [cause = summary],
    findings: [first],
    sharedCause,
  } = failed;
  return {
    kind,
    summary: kind === 'conflicts' ? `${summary}. ${cause}` : cause,
    guarded: sharedCause === '' ? summary : sharedCause,
    overlay: (kind === 'build' && first && 'overlay' in first && first.overlay) || undefined,
  };
}

async function lastStepOf({ repository, stored }: Revision): Promise<InboxStatus> {
  const history = await repository.store.history(stored);
  const unknown = { actor: stored.updatedBy, message: '' };
  // A proposal may be saved onto, as when CI sets a condition.
  if (stored.lifecycle === 'Proposed')
    return { kind: 'review', summary: byWhom('Proposed', history.find((it) => it.action === 'proposed') ?? unknown) };
  const [last] = history;
  const verb = last?.action === 'rejected' ? 'Rejected' : last?.action === 'reopened' ? 'Reopened' : 'Saved';
  return { kind: 'draft', summary: byWhom(verb, last ?? unknown) };
}

function byWhom(what: string, { actor, message }: Pick<HistoryEntry, 'actor' | 'message'>): string {
  return `${what} by ${actor.name}${message ? `: ${message}` : ''}`;
}
