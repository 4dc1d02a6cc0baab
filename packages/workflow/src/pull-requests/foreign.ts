import type { GitHost, PullRequest } from '@veranda/git-hosts';
import { VerandaError } from '@veranda/krm';
import { type ForeignRequest, isOwnBranch, noSuchRevision } from '@veranda/store';
import type { Intent } from '../catalog/intent';
import type { Revision } from '../catalog/revision';
import { statesOf } from '../targets/revision-impact';
import { forHost, impactText, linkTo, mergeWords, statusOf } from './report';
import type { RepositoryScope } from './scope';

/** So that the page of one that was just merged does not vanish under its reader. */
const MOST_MERGED_KEPT = 20;
const COMMENT_MARKER = 'veranda-impact';
const LINK_ROOM = 500;

/** The pull requests that other people have opened against one repository's branch. */
export class ForeignRequests {
  private open: readonly PullRequest[] = [];
  private merged: readonly (PullRequest & { readonly mergedFrom: string })[] = [];
  /** Where each left the branch, which git cannot tell once it is merged. */
  private readonly bases = new Map<number, string>();
  private readonly posted = new Map<number, string>();

  find({ stored }: Revision): PullRequest | undefined {
    const isIt = ({ number }: PullRequest): boolean => number === stored.pullRequest?.number;
    return this.merged.find(isIt) ?? this.open.find(isIt);
  }

  /** Makes revisions of the open ones. A pull request from a revision's own branch is that revision. */
  async take({ repository, git, host }: RepositoryScope, listed: readonly PullRequest[]): Promise<void> {
    const open = listed.filter(({ head, isFork }) => isFork || !isOwnBranch(head));
    for (const { number } of this.open.filter((old) => !open.some((it) => it.number === old.number))) {
      const mergedFrom = this.bases.get(number);
      const ended = mergedFrom && (await host?.get(number));
      if (ended && ended.state === 'merged')
        this.merged = [{ ...ended, mergedFrom }, ...this.merged].slice(0, MOST_MERGED_KEPT);
      this.posted.delete(number);
      this.bases.delete(number);
    }
    this.open = open;
    const foreign = [...open, ...this.merged].map((request): ForeignRequest => {
      const { number, url, head, commit, isFork } = request;
      return {
        number,
        url,
        commit,
        branch: isFork ? undefined : head,
        mergedFrom: this.merged.find((it) => it === request)?.mergedFrom,
      };
    });
    await git.tell({ foreign });
    await repository.reindex();
    for (const { stored } of repository.foreign)
      if (stored.lifecycle === 'Proposed' && stored.foreign)
        this.bases.set(stored.pullRequest?.number ?? 0, stored.foreign.base);
  }

  /** One comment with its impact, and the status of its checks. */
  async post(scope: RepositoryScope & { host: GitHost }, revision: Revision): Promise<void> {
    const { host, git } = scope;
    const { version, pullRequest, lifecycle } = revision.stored;
    const number = pullRequest?.number ?? 0;
    const tip = await git.tip();
    if (lifecycle !== 'Proposed' || this.posted.get(number) === `${version} ${tip}`) return;
    const deps = forHost(scope);
    if (!this.posted.get(number)?.startsWith(version)) {
      const link = linkTo(deps, [revision]);
      const impact = await impactText(deps, () => statesOf(deps, revision), host.mostCharacters - LINK_ROOM);
      await host.comment(number, COMMENT_MARKER, impact + (link ? `\n[Review it in Veranda](${link})\n` : ''));
    }
    await host.setStatus(version, await statusOf(scope.deps, [revision]));
    this.posted.set(number, `${version} ${tip}`);
  }

  /** It is not Veranda's to watch over, so an approval does not wait for the host. */
  async merge({ host }: RepositoryScope, revision: Revision, { actor }: Intent): Promise<void> {
    const request = this.find(revision);
    if (!host || !request) throw noSuchRevision(revision.stored);
    const outcome = await host.merge(request.number, revision.stored.version, mergeWords(request.title, actor.name));
    if ('number' in outcome) return;
    const reasons = outcome.waitsFor.map((what) => `It waits for ${what}.`);
    throw new VerandaError('conflict', 'blocked', `${host.name} does not merge it yet. ${reasons.join(' ')}`, {
      reasons,
    });
  }
}
