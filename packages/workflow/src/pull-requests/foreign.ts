import type { GitHost, PullRequest } from '@veranda/git-hosts';
import { hasCode, VerandaError } from '@veranda/krm';
import { type ForeignRequest, noSuchRevision, REQUEST_BRANCHES } from '@veranda/store';
import type { Intent } from '../catalog/intent';
import type { Revision } from '../catalog/revision';
import { isStale } from '../checks/list/staleness';
import { statesOf } from '../targets/revision-impact';
import { forHost, impactText, linkTo, mergeWords, reportOn, statusOf } from './report';
import { confirmMerge, type RepositoryScope } from './scope';

const MOST_ENDED_KEPT = 20;
const COMMENT_MARKER = 'veranda-impact';
const LINK_ROOM = 500;
const BRANCH_MOVED = '**The base branch has changed under this pull request, so its impact may now differ from this.**';

/** The pull requests that other people have opened against one repository's branch. */
export class ForeignRequests {
  private open: readonly PullRequest[] = [];
  private ended: readonly PullRequest[] = [];
  private edited: readonly number[] = [];
  private readonly posted = new Map<number, { readonly about: string; readonly comment: string }>();

  find({ stored }: Revision): PullRequest | undefined {
    const isIt = ({ number }: PullRequest): boolean => number === stored.pullRequest?.number;
    return this.ended.find(isIt) ?? this.open.find(isIt);
  }

  /** Makes revisions of the open ones. A pull request from a revision's own branch is that revision. */
  async take(scope: RepositoryScope, listed: readonly PullRequest[]): Promise<void> {
    const isGone = (number: number): boolean => !listed.some((it) => it.number === number);
    // One that has edits may have ended before this process began.
    const edited = await scope.git.edited();
    const newlyEdited = edited.filter((number) => !this.edited.includes(number));
    const ended = new Set([...this.open.map(({ number }) => number), ...newlyEdited].filter(isGone));
    this.ended = this.ended.filter(({ number, merge }) => merge || isGone(number));
    const own = new Set(
      scope.repository.revisions.flatMap(({ stored }) => (stored.revision === 0 ? stored.lock.ref : [])),
    );
    this.open = listed.filter((request) => isForeign(request) && (request.isFork || !own.has(request.head)));
    for (const number of ended) {
      this.posted.delete(number);
      await this.lookUp(scope, number);
    }
    this.edited = edited;
    await this.tell(scope);
  }

  /** Makes a revision of one that has been merged, so that links to it go on working, or closed with edits to it. */
  async lookUp(scope: RepositoryScope, number: number): Promise<void> {
    const { host, repository, git } = scope;
    const [request, edited] = [await host?.get(number), await git.edited()];
    if (!request || request.base !== repository.settings.branch || !isForeign(request)) return;
    if (!request.merge && !(request.state === 'closed' && edited.includes(number))) return;
    this.ended = [request, ...this.ended.filter((it) => it.number !== number)].filter(
      (it, at) => at < MOST_ENDED_KEPT || edited.includes(it.number),
    );
    this.open = this.open.filter((it) => it.number !== number);
    await repository.refresh();
    await this.tell(scope);
  }

  private async tell({ repository, git }: RepositoryScope): Promise<void> {
    const foreign = [...this.open, ...this.ended].map(
      ({ number, url, head, commit, isFork, merge, state }): ForeignRequest => ({
        number,
        url,
        commit,
        branch: isFork ? undefined : head,
        merge: merge?.commit,
        isClosed: state === 'closed',
      }),
    );
    await git.tell({ foreign });
    await repository.reindex();
  }

  /** One comment with its impact, and the status of its checks. */
  async post(scope: RepositoryScope & { host: GitHost }, revision: Revision): Promise<void> {
    const { host, git } = scope;
    const { version, pullRequest, lifecycle } = revision.stored;
    const number = pullRequest?.number ?? 0;
    const waivers = (await scope.deps.waivers.applyingTo(revision.id)).map(({ id }) => id);
    const about = [version, await git.tip(), await scope.deps.policies.digest(), ...waivers].join(' ');
    if (lifecycle !== 'Proposed' || this.posted.get(number)?.about === about) return;
    const deps = forHost(scope);
    const link = linkTo(deps, [revision]);
    const impact = await impactText(deps, () => statesOf(deps, revision), host.mostCharacters - LINK_ROOM);
    const moved = (await isStale(deps, revision)) ? `${BRANCH_MOVED}\n\n` : '';
    const comment = moved + impact + (link ? `\n[Review it in Veranda](${link})\n` : '');
    if (this.posted.get(number)?.comment !== comment) await host.comment(number, COMMENT_MARKER, comment);
    await host.setStatus(
      version,
      statusOf(await reportOn(scope.deps, [revision]), () => undefined),
    );
    this.posted.set(number, { about, comment });
  }

  /** It is not Veranda's to watch over, so an approval does not wait for the host. */
  async merge(scope: RepositoryScope, revision: Revision, { actor, message, onto }: Intent): Promise<void> {
    const [{ host }, known] = [scope, this.find(revision)];
    if (!host || !known) throw noSuchRevision(revision.stored);
    if (scope.repository.settings.postsOnPullRequests) {
      // Its status has waited for this approval, and the host may wait for that.
      const report = await reportOn(scope.deps, [revision]);
      if (report.risks.size > 0)
        await host
          .setStatus(
            revision.stored.version,
            statusOf(report, () => message),
          )
          .catch((error) => hasCode(error, 'host-refused') || Promise.reject(error));
    }
    const confirm = (): Promise<void> => confirmMerge(scope, host, known.number, onto);
    const outcome = await host.merge(
      known.number,
      revision.stored.version,
      mergeWords(known.title, actor.name, message),
      confirm,
    );
    if ('number' in outcome) return;
    const reasons = outcome.waitsFor.map((what) => `It waits for ${what}.`);
    throw new VerandaError('conflict', 'blocked', `${host.name} does not merge it yet. ${reasons.join(' ')}`, {
      reasons,
    });
  }
}

function isForeign({ head, isFork }: PullRequest): boolean {
  return isFork || !head.startsWith(REQUEST_BRANCHES);
}
