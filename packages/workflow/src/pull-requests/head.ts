import { VerandaError } from '@veranda/krm';
import type { Assembly, Head } from '@veranda/store';
import type { RequestRecord } from '../records/pull-request-records';
import type { Proposal, RepositoryScope } from './scope';

/** Takes what others pushed to a pull request into its revisions, so that it is reviewed and nothing overwrites it. */
export async function adoptPushes(
  { repository, git }: RepositoryScope,
  record: RequestRecord,
  head: Head,
): Promise<void> {
  for (const member of record.members) {
    const pushed = head.contents.get(member.package);
    const revision = repository.find(member.id);
    if (!revision || member.content === undefined || pushed === member.content) continue;
    if (revision.isPublished && !member.isDeletion) continue;
    const own = member.isDeletion ? undefined : (await git.effectOf(revision.stored)).content;
    if (pushed === own) continue;
    if (own !== member.content) {
      const message = `Someone changed ${revision.label} on the branch ${record.head}, and it has changed here too. Bring their change into the draft, delete that branch, and propose again.`;
      throw new VerandaError('conflict', 'head-changed', message);
    }
    await git.adopt({ key: revision.stored, version: revision.stored.version }, head);
    await repository.reindex();
  }
}

export interface Sent {
  readonly head: Head;
  /** Those that the branch now has. */
  readonly proposals: readonly Proposal[];
}

/** Gives the pull request's branch just these proposals, as far as they fit on one commit. */
export async function sendProposals(
  { git }: RepositoryScope,
  record: RequestRecord,
  proposals: readonly Proposal[],
  { seen, title, actor, catchesUp }: Pick<Assembly, 'seen' | 'title' | 'actor' | 'catchesUp'>,
): Promise<Sent> {
  const head = await git.assemble({
    branch: record.head,
    seen,
    title,
    catchesUp,
    revisions: proposals.map(({ revision: { stored } }) => ({ key: stored, version: stored.version })),
    formerPackages: packagesOf(record),
    actor,
  });
  const sent = proposals.map(async ({ member, revision }): Promise<Proposal[]> => {
    const { content } = await git.effectOf(revision.stored);
    const { version } = revision.stored;
    return head.contents.get(member.package) === content ? [{ revision, member: { ...member, content, version } }] : [];
  });
  return { head, proposals: (await Promise.all(sent)).flat() };
}

/** Those whose files its branch may hold. */
export function packagesOf({ members, left = [] }: RequestRecord): string[] {
  return [...members.map((member) => member.package), ...left];
}
