// Which revisions share a pull request, and which of them are approved.

import { type Files, groupBy } from '@veranda/krm';
import { readLatest } from '../basics/replicas';
import { type Catalog, repositoryOf } from '../catalog/catalog';
import type { Intent } from '../catalog/intent';
import type { Revision } from '../catalog/revision';
import { readJobs } from '../jobs/job-record';
import { idsIn, type RequestMember, type RequestRecord, withoutApprovalsIn } from '../records/pull-request-records';
import { adoptPushes, packagesOf } from './head';
import { branchOf, LATELY } from './hosts';
import {
  type GitScope,
  isApproved,
  isProposed,
  memberFor,
  proofOf,
  proposalsOf,
  recordFor,
  recordsIn,
  withEffect,
} from './scope';

/** What a pass is asked to do besides its usual work. */
export interface Order {
  /** Proposals that have just been made or approved. Those that have no pull request share a new one. */
  readonly revisions: readonly Revision[];
  readonly by: Pick<Intent, 'actor' | 'message'>;
  /** By revision, where each has its own, since a message names the risks that were acknowledged. */
  readonly messages?: ReadonlyMap<string, string | undefined>;
  readonly isApproval: boolean;
  /** Whether the approved ones leave a pull request in which others are not approved. */
  readonly isBulk: boolean;
}

/** Hosts limit how fast an account may open them. */
const MOST_OPENED_PER_PASS = 10;

export async function addRecords(
  scope: GitScope,
  revisions: readonly Revision[],
  { actor, message }: Order['by'],
): Promise<void> {
  const known = idsIn(await recordsIn(scope));
  const proposed = await proposedAmong(
    scope,
    revisions.filter(({ id }) => !known.has(id)),
  );
  // A branch holds one state of each package.
  const turns = [...groupBy(proposed, ({ stored }) => stored.package).values()].flatMap((same) =>
    same.map((revision, turn) => ({ revision, turn })),
  );
  const added = [...groupBy(turns, ({ turn }) => turn).values()].map((group) =>
    recordFor(
      group.map(({ revision }) => memberFor(revision)),
      actor,
      message,
    ),
  );
  if (added.length > 0) await scope.deps.requests.add(scope.repository.settings, added);
}

export async function noteApprovals(
  scope: GitScope,
  { revisions, by: { actor, message }, messages, isBulk }: Order,
): Promise<void> {
  const { deps, repository, git } = scope;
  const approvals = new Map(
    revisions.map((it) => [
      it.id,
      { by: actor, message: messages ? messages.get(it.id) : message, proof: proofOf(deps, it, actor) },
    ]),
  );
  const approved = (member: RequestMember): RequestMember => ({
    ...member,
    approval: approvals.get(member.id) ?? member.approval,
  });
  const approveIn = async ({ head }: RequestRecord): Promise<void> => {
    const record = await deps.requests.change(repository.settings, head, (it) => ({
      ...it,
      members: it.members.map(approved),
    }));
    if (!record || !isBulk || proposalsOf(repository, record).every((it) => isApproved(deps, it))) return;
    // What was pushed for a revision must not stay behind.
    const pushed = await git.head(head, packagesOf(record));
    if (pushed) await adoptPushes(scope, record, pushed);
    const ready = proposalsOf(repository, record).filter((it) => isApproved(deps, it));
    const members = ready.map(({ member }) => ({ ...member, content: undefined }));
    if (members.length > 0)
      await deps.requests.split(repository.settings, head, recordFor(members, record.by, record.message));
  };
  await Promise.all(
    (await recordsIn(scope)).filter(({ members }) => members.some(({ id }) => approvals.has(id))).map(approveIn),
  );
}

/** For the files of the records branch. Their pull requests stay open, and are not merged until they are approved again. */
export function withoutApprovals(catalog: Catalog, files: Files, ids: readonly string[]): Files {
  return [...groupBy(ids, repositoryOf)].reduce((edited, [name, own]) => {
    const settings = catalog.find(name)?.settings;
    return settings ? withoutApprovalsIn(edited, settings, new Set(own)) : edited;
  }, files);
}

/** Before the host is asked, which may fail. A deletion that is proposed again has the same version. */
export async function dropVoidApprovals(scope: GitScope): Promise<void> {
  const { deps, repository } = scope;
  for (const record of await recordsIn(scope)) {
    const proposed = new Set(proposalsOf(repository, record).map(({ member }) => member.id));
    const isVoid = ({ id, approval, isDeletion }: RequestMember): boolean =>
      isDeletion && !!approval && !proposed.has(id) && !!repository.find(id);
    if (!record.members.some(isVoid)) continue;
    await deps.requests.change(repository.settings, record.head, (it) => ({
      ...it,
      members: it.members.map((member) => (isVoid(member) ? { ...member, approval: undefined } : member)),
    }));
  }
}

/** Proposals from before a crash, from before the branch was protected, or that were pushed with git. */
export async function adoptOrphans(scope: GitScope, isPaused: () => Promise<boolean>): Promise<void> {
  const { deps, repository } = scope;
  const known = idsIn(await recordsIn(scope));
  const orphans = repository.revisions.filter((revision) => isProposed(revision) && !known.has(revision.id));
  if (orphans.length === 0 || (await deps.hosts.modeOf(branchOf(deps, repository), LATELY)) === 'push') return;
  const jobs = readJobs(await readLatest(deps.requests.branch));
  if (await isPaused()) return;
  const jobOf = new Map(jobs.toReversed().flatMap((job) => job.items.map(({ revision }) => [revision, job] as const)));
  const groups = groupBy(
    await proposedAmong(scope, orphans.filter(await isUnsentElsewhere(scope))),
    ({ id }) => jobOf.get(id) ?? id,
  );
  for (const [cause, revisions] of [...groups].slice(0, MOST_OPENED_PER_PASS)) {
    const actor = typeof cause === 'string' ? (revisions[0] as Revision).stored.updatedBy : cause.by;
    await addRecords(scope, revisions, { actor });
  }
}

/** Registered directories may overlap, and so show one proposal under two names. */
async function isUnsentElsewhere(scope: GitScope): Promise<(revision: Revision) => boolean> {
  const { deps, repository } = scope;
  const others = deps.catalog
    .repositoriesAt(repository.settings.url)
    .filter((it) => it !== repository && it.settings.branch === repository.settings.branch);
  const nameOf = ({ folder, stored }: Revision): string => `${folder} ${stored.workspace}`;
  const sent = others.map(async (other) =>
    [...idsIn((await deps.requests.of(other.settings)).requests)].flatMap((id) => other.find(id) ?? []),
  );
  const names = new Set((await Promise.all(sent)).flat().map(nameOf));
  return (revision) => !names.has(nameOf(revision));
}

/** Those that are still proposed, and would change the branch. */
async function proposedAmong(scope: GitScope, revisions: readonly Revision[]): Promise<Revision[]> {
  const proposed = revisions.flatMap(({ id }) => scope.repository.find(id) ?? []).filter(isProposed);
  const changing = await withEffect(
    scope,
    proposed.map((revision) => ({ revision })),
  );
  return changing.map(({ revision }) => revision);
}
