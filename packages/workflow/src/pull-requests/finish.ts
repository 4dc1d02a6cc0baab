// Whoever merges, and however: these steps do the bookkeeping. Each is safe to repeat.

import type { PullRequest } from '@veranda/git-hosts';
import { hasCode, isPending, VerandaError } from '@veranda/krm';
import type { Actor, Landing, PullRequestLink } from '@veranda/store';
import { retryLostRace } from '../basics/replicas';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import type { RequestMember, RequestRecord } from '../records/pull-request-records';
import { unacknowledged, withRisks } from '../revisions/review/acknowledgement';
import { forgetRecords } from '../revisions/review/lifecycle';
import { removeRevision } from '../revisions/review/steps';
import { draftThatGoes } from '../variants/approve-deletion';
import { matchOf } from './match';
import { isApproved, type RepositoryScope, tellMerged } from './scope';

const MOST_ATTEMPTS = 5;

/** For a pull request that the host calls merged. What did not reach the branch stays proposed, and gets a new one. */
export async function finishMerged(
  scope: RepositoryScope,
  record: RequestRecord,
  { merge, number, url, commit }: PullRequest,
  progress: { isMerged?: boolean },
): Promise<void> {
  const { repository, git } = scope;
  progress.isMerged = true;
  await repository.requireLatest();
  const found = merge && (await git.landingAt(merge.commit, { head: record.head }));
  if (!found && isTooEarly(scope, merge)) return;
  if (found) {
    const landing = { ...found, by: { name: merge.by ?? found.by.name, email: found.by.email } };
    await finishEach(record.members, async (member) => {
      if (await hasLanded(scope, member, landing)) await finishMember(scope, member, landing, { number, url });
    });
  }
  await repository.reindex();
  await forget(scope, record, commit);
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
  if (member.isDeletion) return (await git.contentAt(member.package, commit)) === member.content;
  const revision = repository.find(member.id);
  if (!revision || revision.isPublished) return false;
  // What others did to it on the way is their decision. An edit that the pull request never had must not be dropped.
  const wasSent = (await git.effectOf(revision.stored)).content === member.content;
  const isTouched =
    revision.isPlain || (await git.contentAt(member.package, commit)) !== (await git.contentAt(member.package, before));
  return (wasSent && isTouched) || (await matchOf(git, revision, commit)) !== undefined;
}

export async function finishMember(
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
    message: words = link?.number ? `Merged in pull request ${link.number}` : 'Merged with git',
  } = approval ?? {};
  const open = unacknowledged(member.risks ?? [], approval?.message);
  const message = withRisks(words, 'Risks that nobody acknowledged in Veranda:', open) ?? words;
  if (member.isDeletion) return finishDeletion(scope, member, actor);
  if (!revision) return;

  const write = { key: revision.stored, version: revision.stored.version, actor, message };
  if (!revision.isPlain) return void (await git.finish({ ...write, landing, link }).catch(explainRefusal));
  // Its branch is about to go.
  if ((await repository.store.outsideChanges(revision.stored)).length > 0) return;
  const steps = [{ action: 'approved', actor, at: landing.at, message } as const, ...(await revision.history())];
  await deps.requests.addMerged(repository.settings, { ...landing, workspace: member.workspace, link, steps });
  await tellMerged(deps, repository);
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
export async function finishEach<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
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

/** The branch goes first, since only the record tells whose it is. It stays unless it is at `spent`. */
export async function forget(
  { deps, repository, git }: RepositoryScope,
  { head }: RequestRecord,
  spent: string | undefined,
): Promise<void> {
  if (spent) await git.removeBranch(head, spent);
  await deps.requests.change(repository.settings, head, () => undefined);
}

/** The usual words say that nothing changed, but the change is live. */
function explainRefusal(error: unknown): never {
  if (!hasCode(error, 'push-rejected')) throw error;
  const message = `It is on the branch, but its tag was refused. Let the credential push tags. The host said:\n${error.details.reason}`;
  throw new VerandaError(error.kind, error.code, message, error.details);
}
