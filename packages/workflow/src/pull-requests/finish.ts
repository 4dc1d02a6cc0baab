// Whoever merges, and however: these steps find a change on the branch, and do the bookkeeping. Each is safe to repeat.

import type { PullRequest } from '@veranda/git-hosts';
import { groupBy, hasCode, isPending, textOf } from '@veranda/krm';
import { mergeLines } from '@veranda/merge';
import {
  type Actor,
  differingPaths,
  isSameEntry,
  type Landing,
  type PullRequestLink,
  type PullRequestStore,
} from '@veranda/store';
import { retryLostRace } from '../basics/replicas';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import type { RequestMember, RequestRecord } from '../records/pull-request-records';
import { forgetRecords } from '../revisions/review/lifecycle';
import { removeRevision } from '../revisions/review/steps';
import { draftThatGoes } from '../variants/approve-deletion';
import { isApproved, memberFor, type RepositoryScope } from './scope';

const MOST_ATTEMPTS = 5;

/** For a pull request that the host calls merged. What did not reach the branch stays proposed, and gets a new one. */
export async function finishMerged(
  scope: RepositoryScope,
  record: RequestRecord,
  { merge, number, url }: PullRequest,
): Promise<void> {
  const { repository, git } = scope;
  await repository.requireLatest();
  const found = merge && (await git.landingAt(merge.commit, { head: record.head }));
  if (!found && isTooEarly(scope, merge)) return;
  if (found) {
    const landing = { ...found, by: { name: merge.by ?? found.by.name, email: found.by.email } };
    await settleAll(record.members, async (member) => {
      if (await hasLanded(scope, member, landing)) await finish(scope, member, landing, { number, url });
    });
  }
  await repository.reindex();
  await forget(scope, record);
}

/** A host's API may be ahead of its git. After that, the merge has been taken off the branch by force. */
function isTooEarly({ deps }: RepositoryScope, merge: PullRequest['merge']): boolean {
  return merge !== undefined && deps.clock.now() - Date.parse(merge.at) < 5 * 60_000;
}

async function hasLanded(
  { repository, git }: RepositoryScope,
  member: RequestMember,
  { commit, before }: Landing,
): Promise<boolean> {
  if (member.isDeletion)
    return (await git.contentAt(member.package, commit)) !== (await git.contentAt(member.package, before));
  const revision = repository.find(member.id);
  if (!revision || revision.isPublished) return false;
  // What others did to it on the way is their decision. An edit that the pull request never had must not be dropped.
  const wasSent = (await git.effectOf(revision.stored)).content === member.content;
  const isTouched =
    revision.isPlain || (await git.contentAt(member.package, commit)) !== (await git.contentAt(member.package, before));
  return (wasSent && isTouched) || holdsChange(git, revision, commit);
}

/** By git alone: for a host with no API, and for a pull request that someone opened by hand. */
export async function finishFound(scope: RepositoryScope, records: readonly RequestRecord[]): Promise<void> {
  const { repository } = scope;
  const sent = new Map(
    records.flatMap((record) => record.members.map((member) => [member.id, { record, member }] as const)),
  );
  const proposals = repository.revisions.filter(({ id, stored }) => stored.lifecycle === 'Proposed' && !sent.has(id));
  const all = [...sent.values(), ...proposals.map((revision) => ({ record: undefined, member: memberFor(revision) }))];
  const found = await Promise.all(
    all.map(async (one) => ({ ...one, ...(await landingOf(scope, one.member, one.record)) })),
  );
  const landed = found.flatMap(({ landing, ...rest }) => (landing ? { ...rest, landing } : []));
  if (landed.length === 0) return;

  // Of equal proposals only one is published. Others of one package get their numbers in the order of their merges.
  const isTwin = (one: (typeof landed)[number], other: typeof one): boolean =>
    !one.isCertain &&
    !!other.isCertain &&
    repository.find(one.member.id)?.stored.tree === repository.find(other.member.id)?.stored.tree;
  const packages = [...groupBy(landed, ({ member }) => member.package).values()];
  const next = packages.flatMap((same) =>
    same
      .filter((one) => !same.some((other) => isTwin(one, other)))
      .sort((a, b) => a.landing.position - b.landing.position || Number(!a.isCertain) - Number(!b.isCertain))
      .slice(0, 1),
  );
  await settleAll(next, ({ record, member, landing }) =>
    finish(scope, member, landing, record && { number: record.number, url: record.url }),
  );
  await repository.reindex();
  const hasGone = next.some(({ member }) => !member.isDeletion && repository.find(member.id)?.isPublished !== false);
  if (hasGone && next.length < landed.length) await finishFound(scope, records);
}

interface Found {
  readonly landing?: Landing | undefined;
  /** Whether git's history says so, and not just the files. */
  readonly isCertain?: boolean;
}

async function landingOf(
  { repository, git }: RepositoryScope,
  member: RequestMember,
  record?: RequestRecord,
): Promise<Found> {
  const revision = repository.find(member.id);
  if (member.isDeletion) {
    const isGone =
      record?.state === 'open' &&
      revision?.stored.lifecycle !== 'Published' &&
      member.content === (await git.contentAt(member.package));
    return isGone ? { landing: await git.landingAt(await git.tip(), {}) } : {};
  }
  if (!revision || revision.isPublished) return {};
  for (const { commit, merges } of await git.candidates(revision.stored, record?.commit)) {
    const wasSent = merges === 'head' && (await git.effectOf(revision.stored)).content === member.content;
    const isCertain = merges === 'revision' || wasSent;
    if (isCertain || (await holdsChange(git, revision, commit)))
      return { isCertain, landing: await git.landingAt(commit, { head: record?.head, workspace: member.workspace }) };
  }
  return {};
}

/** Whether merging the revision into a commit would add nothing. */
async function holdsChange(git: PullRequestStore, revision: Revision, commit: string): Promise<boolean> {
  const { stored, isPlain } = revision;
  if (!isPlain && (await git.contentAt(stored.package, commit)) === stored.tree) return true;
  const { own, before } = await revision.surroundings();
  const there = await git.snapshotAt(commit);
  const paths = differingPaths(before, own);
  for (const path of paths.filter((it) => !isSameEntry(own.get(it), there.get(it)))) {
    const [base, local, upstream] = await Promise.all(
      [before, own, there].map(async (side) => textOf(await side.get(path)?.load())),
    );
    if (base === undefined || local === undefined || upstream === undefined || base === local) return false;
    const merged = mergeLines({ base, local, upstream }).map((hunk) => ('merged' in hunk ? hunk.merged : undefined));
    if (merged.includes(undefined) || merged.join('') !== upstream) return false;
  }
  return paths.length > 0;
}

async function finish(
  scope: RepositoryScope,
  member: RequestMember,
  landing: Landing,
  link: PullRequestLink | undefined,
): Promise<void> {
  const { deps, repository, git } = scope;
  const revision = repository.find(member.id);
  const approval = revision && !isApproved(deps, { member, revision }) ? undefined : member.approval;
  const {
    by: actor = landing.by,
    message = link?.number ? `Merged in pull request ${link.number}` : 'Merged with git',
  } = approval ?? {};
  if (member.isDeletion) return finishDeletion(scope, member, actor);
  if (!revision) return;

  const write = { key: revision.stored, version: revision.stored.version, actor, message };
  if (!revision.isPlain) return void (await git.finish({ ...write, landing, link }));
  // Its branch is about to go.
  if ((await repository.store.outsideChanges(revision.stored)).length > 0) return;
  const steps = [{ action: 'approved', actor, at: landing.at, message } as const, ...(await revision.history())];
  await deps.requests.addMerged(repository.settings, { ...landing, workspace: member.workspace, link, steps });
  await git.tell({ merged: (await deps.requests.of(repository.settings)).merged });
  await repository.store.remove(write);
}

async function finishDeletion(
  { deps, repository, git }: RepositoryScope,
  member: RequestMember,
  actor: Actor,
): Promise<void> {
  const { name } = repository.settings;
  if (member.variant !== undefined) {
    const address = { repo: name, package: member.package };
    await deps.variants
      .retire(member.variant, address, actor)
      .catch((error) => isPending(error) || Promise.reject(error));
    // The variant may be beginning the package anew at this very moment.
    const read = async (): Promise<{ repository: Repository; draft: Revision | undefined }> => ({
      repository,
      draft: draftThatGoes(repository.packages.get(member.package) ?? []),
    });
    await retryLostRace(
      MOST_ATTEMPTS,
      read,
      async ({ draft }) => draft && removeRevision(draft, { id: draft.id, version: draft.stored.version, actor }),
      ['stale-version', 'no-such-revision'],
    );
  }
  await git.finishDeletion(member, actor);
  await forgetRecords(deps, member.id, actor);
  await deps.deletionProposers?.decide(member.id, actor, false, async () => true);
}

/** Another replica may have been faster, and a revision that the store refuses stays as it is. Any other failure is retried. */
async function settleAll<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const isFinal = (error: unknown): boolean =>
    [
      'no-such-revision',
      'stale-version',
      'wrong-lifecycle',
      'workspace-taken',
      'outside-changes',
      'missing-kptfile',
    ].some((code) => hasCode(error, code));
  const outcomes = await Promise.allSettled(items.map(work));
  for (const outcome of outcomes) if (outcome.status === 'rejected' && !isFinal(outcome.reason)) throw outcome.reason;
}

/** The branch goes first, since only the record tells whose it is. One that holds something unaccounted for stays. */
export async function forget(
  { deps, repository, git }: RepositoryScope,
  { head, commit }: RequestRecord,
): Promise<void> {
  if (commit) await git.removeBranch(head, commit);
  await deps.requests.change(repository.settings, head, () => undefined);
}
