import { VerandaError } from '@veranda/krm';
import type { Assembly, Head } from '@veranda/store';
import type { RequestRecord } from '../records/pull-request-records';
import type { GitScope, Sendable } from './scope';

/** Whether the branch holds commits that a force-push has taken off the registered one, which a merge would bring back. */
export async function isPurged({ git }: GitScope, { base }: RequestRecord): Promise<boolean> {
  return base !== undefined && !(await git.isOnBranch(base));
}

/** Takes what others pushed to a pull request into its revisions, so that it is reviewed and nothing overwrites it. */
export async function adoptPushes(scope: GitScope, record: RequestRecord, head: Head): Promise<void> {
  const { repository, git } = scope;
  if (head.commit === record.commit || head.commit === head.base) return;
  const refusal = (what: string): VerandaError =>
    new VerandaError(
      'conflict',
      'head-changed',
      `${what} Bring their change into the draft, delete the branch ${record.head}, and propose again.`,
    );
  if (await isPurged(scope, record))
    throw refusal('Someone pushed to its pull request, which holds commits that were purged since.');

  for (const member of record.members) {
    const pushed = head.contents.get(member.package);
    const revision = repository.find(member.id);
    if (!revision || revision.stored.lifecycle === 'Published' || member.content === undefined) continue;
    // The host's own button has merged the registered branch in. To a kpt package that matters only if it changed.
    const isUpdated = revision.isPlain && head.base !== record.base;
    const isAsSent = pushed === member.content || pushed === member.sending;
    if (isAsSent && !isUpdated) continue;
    const own = member.isDeletion ? undefined : (await git.effectOf(revision.stored)).content;
    const isNews = pushed === own ? isUpdated : !isAsSent;
    if (!isNews) continue;
    if (own !== member.content && own !== pushed)
      throw refusal(`Someone changed ${revision.label} in its pull request, and it has changed here too.`);
    await git.adopt({ key: revision.stored, version: revision.stored.version }, head);
    await repository.reindex();
  }
}

export interface Sent {
  readonly head: Head;
  /** Those that the branch now has. */
  readonly proposals: readonly Sendable[];
}

/** Gives the pull request's branch just these proposals, as far as they fit on one commit. */
export async function sendProposals(
  { git }: GitScope,
  record: RequestRecord,
  proposals: readonly Sendable[],
  { seen, title, reason, actor, catchesUp, startsAfresh }: Omit<Assembly, 'branch' | 'revisions' | 'formerPackages'>,
): Promise<Sent> {
  const head = await git.assemble({
    branch: record.head,
    seen,
    title,
    reason,
    catchesUp,
    startsAfresh,
    revisions: proposals.map(({ revision: { stored } }) => ({ key: stored, version: stored.version })),
    formerPackages: packagesOf(record),
    actor,
  });
  const sent = proposals
    .filter(({ member, content }) => head.contents.get(member.package) === content)
    .map(({ member, revision, content }) => ({
      revision,
      content,
      member: { ...member, content, version: revision.stored.version, sending: undefined },
    }));
  return { head, proposals: sent };
}

/** Those whose files its branch may hold. */
export function packagesOf({ members, left = [] }: RequestRecord): string[] {
  return [...members.map((member) => member.package), ...left];
}
