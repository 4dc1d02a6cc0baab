import type * as api from '@veranda/api';
import { deniedIn, lackOf, type Refusals, type RevisionAction } from '@veranda/api';
import { hasCode } from '@veranda/krm';
import { blockersOf, type CheckResult, repositoryOf } from '@veranda/workflow';
import type { Backend } from '../backend';
import { Guard } from './guard';
import type { Access } from './roles';

type Facts = Omit<api.Revision, 'actions' | 'availableUpgrade'>;

/** The upstream ref to upgrade to: for drafts, for what is deployed, and for the newest tag of a branch that differs. */
export function availableUpgrade({ latest, untagged, lifecycle, upstream }: Facts): string | null {
  return latest || untagged || lifecycle === 'Draft' || lifecycle === 'Proposed' ? (upstream?.newerRef ?? null) : null;
}

/** A patch that no longer applies is a conflict too, though no merge is open. */
export function hasBrokenPatches(checks: readonly CheckResult[]): boolean {
  return checks.some(({ name, passed }) => name === 'patches' && !passed);
}

/** What applies to a revision, whoever asks. The natural next step is first. */
export function actionsOn(revision: Facts): RevisionAction[] {
  const { revision: number, upstream, onBranch, offBranch } = revision;
  if (revision.pullRequest?.foreign) return actionsOnForeign(revision);
  // Its change is live, and only its tag is missing.
  if (revision.pullRequest?.state === 'merged' && revision.lifecycle === 'Proposed') return ['discard'];
  if (revision.plain && revision.lifecycle === 'Published') return onBranch ? ['copy'] : ['copy', 'undo', 'roll-back'];
  const upgrade = onlyIf(upstream !== null, 'upgrade');
  const removal = onlyIf(!offBranch, 'remove');
  const deletion = [...onlyIf(!onBranch, 'propose-deletion'), ...removal];
  const undo = onlyIf(number > 1 && !offBranch, 'undo');
  const rollBack = onlyIf(number > 0 && !revision.latestRelease && !offBranch, 'roll-back');
  switch (revision.lifecycle) {
    case 'Draft':
      return revision.hasConflicts ? ['resolve', 'propose', 'discard'] : ['propose', ...upgrade, 'discard'];
    case 'Proposed':
      return ['approve', 'reject', 'discard'];
    case 'Published':
      return availableUpgrade(revision)
        ? ['upgrade', 'copy', 'clone', 'variant', ...rollBack, ...undo, ...deletion]
        : ['copy', 'clone', 'variant', ...rollBack, ...undo, ...upgrade, ...deletion];
    case 'DeletionProposed':
      return ['approve-deletion', 'reject-deletion', 'copy', 'clone', ...(onBranch ? [] : removal)];
  }
}

/** Closing it is for its author, on the host. Nobody can push to a fork. */
function actionsOnForeign({ lifecycle, hasConflicts, pullRequest }: Facts): RevisionAction[] {
  if (lifecycle === 'Draft') return [...onlyIf(hasConflicts, 'resolve'), 'propose', 'discard'];
  return lifecycle === 'Proposed' ? ['approve', ...onlyIf(!pullRequest?.foreign?.isFork, 'edit')] : [];
}

/** The actions as they stand for one person. The routes enforce the same; this says so beforehand. */
export async function actionsFor(
  backend: Backend,
  access: Access,
  revision: api.Revision,
  checks: readonly CheckResult[] = [],
): Promise<{ actions: RevisionAction[]; refusals: Refusals }> {
  const { id, lifecycle, upstream, hasConflicts, pullRequest } = revision;
  const repository = await backend.catalog.repository(revision.repository);
  const porch = backend.porches.keeperOf(repository);
  const denied = deniedIn({
    name: revision.repository,
    role: access.roleIn(revision.repository) ?? null,
    readOnly: repository.readOnly ?? null,
    porch: porch ? { denied: await porch.denialsFor(access.person) } : null,
  });
  const source = upstream?.current?.repository;
  const clone =
    lackOf('author', access.somewhere, 'some repository') ??
    (revision.actions.includes('clone') ? await secretsRefusal(backend, access, id) : undefined);
  const failed = (step: 'proposing' | 'approving'): string | undefined =>
    blockersOf(checks, step)
      .map(({ summary }) => `${summary}.`)
      .join(' ') || undefined;
  const reasons: Record<RevisionAction, string | undefined> = {
    resolve: denied.save,
    edit: denied.save,
    propose:
      denied.propose ??
      (pullRequest?.foreign && pullRequest.state !== 'open'
        ? `Its pull request is ${pullRequest.state}.`
        : undefined) ??
      (hasConflicts ? 'Resolve the conflicts first.' : pullRequest?.foreign ? undefined : failed('proposing')),
    approve: denied.decide ?? failed('approving'),
    reject: denied.decide,
    discard: denied.delete,
    upgrade:
      denied[lifecycle === 'Draft' ? 'save' : 'create'] ?? (source && lackOf('viewer', access.roleIn(source), source)),
    copy: denied.create,
    clone,
    variant: (porch && lackOf('author', access.everywhere, 'all repositories')) ?? clone ?? denied.variants,
    'roll-back': denied.create,
    undo: denied.create,
    remove: denied.propose,
    'propose-deletion': denied.propose,
    'approve-deletion': denied.approveDeletion ?? failed('approving'),
    'reject-deletion': denied.decide,
  };
  const mustResolve = lifecycle === 'Draft' && hasBrokenPatches(checks);
  const actions = [...new Set([...onlyIf(mustResolve, 'resolve'), ...revision.actions])];
  return {
    actions,
    refusals: Object.fromEntries(actions.flatMap((name) => (reasons[name] ? [[name, reasons[name]]] : []))),
  };
}

/** A copy would show the values that are masked in the original. */
async function secretsRefusal(backend: Backend, access: Access, id: string): Promise<string | undefined> {
  if (access.seesSecrets(repositoryOf(id))) return undefined;
  // Files that cannot be read must not hide the revision. Copying them says why it fails.
  const error = await new Guard(access, backend)
    .copy(await backend.catalog.revision(id))
    .catch((error: unknown) => error);
  return hasCode(error, 'holds-secrets')
    ? `It holds secret values, so copying it needs the author role in ${repositoryOf(id)}.`
    : undefined;
}

function onlyIf(applies: boolean, action: RevisionAction): RevisionAction[] {
  return applies ? [action] : [];
}
