import { type CommitStatus, type GitHost, linkToOpen, type PullRequest, type Waiting } from '@veranda/git-hosts';
import { hasCode, VerandaError } from '@veranda/krm';
import { digestOf, type Head } from '@veranda/store';
import { retryLostRace } from '../basics/replicas';
import { countOf } from '../basics/words';
import type { Repository } from '../catalog/repository';
import { isSameRecord, type RequestMember, type RequestRecord } from '../records/pull-request-records';
import { withRisks } from '../revisions/review/acknowledgement';
import { finishMerged } from './finish';
import { isPurged, type Sent, sendProposals } from './head';
import {
  type CheckReport,
  describeRequest,
  mergeWords,
  proposalWords,
  reportOn,
  STATUS_CONTEXT,
  statusOf,
  type Words,
} from './report';
import { confirmMerge, isApproved, type Proposal, type RepositoryScope, type Sendable } from './scope';

/** What is known of a pull request besides its record. */
export interface Progress {
  /** Why it is not merged, once it is approved. */
  waitsFor: readonly string[];
  /** What others have changed on its branch outside its revisions. */
  strays?: readonly string[];
  /** Once it is, all that can be left is the bookkeeping. */
  isMerged?: boolean;
  /** What went wrong in the last pass. */
  failure?: unknown;
  /** The outcome of its checks, and what that is about. */
  checked?: { readonly key: string; readonly report: CheckReport; readonly at: number };
}

/** A check may fail for a passing reason, such as a base that cannot be reached. */
const FAILURE_LIFETIME_MS = 60_000;
const MOST_ATTEMPTS = 3;
const MOST_NOTES = 20_000;

/** One pass over a pull request that has proposals: its branch, its description, its status, and then its merge. */
export class OpenRequest {
  constructor(
    private readonly scope: RepositoryScope,
    private record: RequestRecord,
    private request: PullRequest | undefined,
    private readonly progress: Progress,
  ) {}

  async keep(proposals: readonly Sendable[], head: Head | undefined, catchesUp = false): Promise<void> {
    const { scope, progress } = this;
    const { host, repository } = scope;
    const words = await proposalWords(this.record, proposals);
    const startsAfresh = await isPurged(scope, this.record);
    const isCurrent = head && !catchesUp && !startsAfresh && this.isSent(proposals, head);
    if (head && !isCurrent) await this.announce(proposals);
    // With no API to tell, the commit's message is all that whoever merges is sure to be shown.
    const { risks } =
      host || isCurrent
        ? {}
        : await reportOn(
            scope.deps,
            proposals.map(({ revision }) => revision),
          );
    const reason = withRisks(undefined, 'Risks:', [...new Set([...(risks?.values() ?? [])].flat())]);
    const sent = isCurrent
      ? { head, proposals }
      : await sendProposals(scope, this.record, proposals, {
          ...words,
          reason,
          seen: head?.commit,
          catchesUp,
          startsAfresh,
        });
    const { commit, base } = sent.head;
    if (host && this.request && commit !== head?.commit) {
      // If it was merged just before that push, the record must go on saying what it held then.
      this.request = await host.get(this.request.number);
      if (this.request.state === 'merged') return finishMerged(scope, this.record, this.request, progress);
    }
    await this.save({
      state: 'open',
      commit,
      base,
      left: undefined,
      members: sent.proposals.map(({ member }) => (risks ? { ...member, risks: risks.get(member.id) } : member)),
    });
    progress.strays = sent.head.strays;
    if (!host) {
      progress.waitsFor = ['someone to open and merge its pull request on the git host'];
      const { url, branch } = repository.settings;
      return this.save({ url: this.record.url ?? linkToOpen(url, this.record.head, branch) ?? null });
    }

    const request = await this.describe(host, sent, words);
    const read = async (): Promise<{ repository: Repository; tip: string }> => ({
      repository,
      tip: await scope.git.tip(),
    });
    const outcome = await retryLostRace(
      MOST_ATTEMPTS,
      read,
      ({ tip }) => this.checkAndMerge(host, request, sent, tip),
      ['branch-moved'],
    );
    if ('number' in outcome) return finishMerged(scope, this.record, outcome, progress);
    progress.waitsFor = outcome.waitsFor;
    if (outcome.isBehind && !catchesUp) await this.keep(sent.proposals, sent.head, true);
  }

  private async checkAndMerge(
    host: GitHost,
    { number, title }: PullRequest,
    sent: Sent,
    tip: string,
  ): Promise<PullRequest | Waiting> {
    const { commit } = sent.head;
    const report = await this.check(sent, tip);
    await this.save({ members: this.record.members.map((it) => ({ ...it, risks: report.risks.get(it.id) })) });
    const approvals = this.approvalsOf(sent);
    const status = statusOf(report, (id) => approvals.get(id)?.message);
    await this.post(host, commit, status);
    const waitsFor = this.ownWaits(host, sent, status, sent.proposals.length - approvals.size);
    if (waitsFor.length > 0) return { waitsFor, isBehind: false };
    const approvers = new Set(this.record.members.map(({ approval }) => approval?.by.name));
    // They name the risks that were acknowledged, of which a deletion leaves no other trace in git.
    const notes = new Set(this.record.members.flatMap(({ approval }) => approval?.message ?? []));
    const words = mergeWords(title, [...approvers].join(', '), [...notes].join('\n\n').slice(0, MOST_NOTES));
    return host.merge(number, commit, words, () => confirmMerge(this.scope, host, number, tip));
  }

  /** Nobody must merge on the host what Veranda can no longer vouch for. */
  async withdrawStatus({ commit }: Head): Promise<void> {
    const { host } = this.scope;
    const description = 'It no longer matches its proposal. See why in Veranda';
    if (host && this.request) await this.post(host, commit, { context: STATUS_CONTEXT, state: 'failure', description });
  }

  private async announce(proposals: readonly Sendable[]): Promise<void> {
    const sending = new Map(proposals.map(({ member, content }) => [member.id, content]));
    const noted = (member: RequestMember): RequestMember =>
      sending.has(member.id) && sending.get(member.id) !== member.content
        ? { ...member, sending: sending.get(member.id) }
        : member;
    await this.save({ members: this.record.members.map(noted) });
  }

  private isSent(proposals: readonly Proposal[], head: Head): boolean {
    const { commit, left, members } = this.record;
    const isAsSent = ({ member, revision }: Proposal): boolean =>
      member.version === revision.stored.version && member.content !== undefined;
    return head.commit === commit && !left && proposals.length === members.length && proposals.every(isAsSent);
  }

  /** Opens it, or brings its description up to date. */
  private async describe(host: GitHost, sent: Sent, words: Words): Promise<PullRequest> {
    const described = digestOf([sent.head.commit, words.title, words.message]);
    if (!this.request || this.record.described !== described) {
      const description = await describeRequest({ ...this.scope, host }, sent, words, this.request?.body);
      // Someone may have given it a better title on the host.
      const title = this.record.title === words.title ? undefined : words.title;
      if (this.request) await host.describe(this.request.number, { ...description, title });
      this.request = this.request
        ? { ...this.request, title: title ?? this.request.title }
        : await host.open(this.record.head, this.scope.repository.settings.branch, description);
    }
    await this.save({ number: this.request.number, url: this.request.url, described, title: words.title });
    return this.request;
  }

  private async post(host: GitHost, commit: string, status: CommitStatus): Promise<void> {
    const posted = digestOf([commit, status.state, status.description]);
    if (this.record.status === posted) return;
    try {
      await host.setStatus(commit, status);
      await this.save({ status: posted });
    } catch (error) {
      // A credential that may not post a status may still merge.
      if (!hasCode(error, 'host-refused')) throw error;
    }
  }

  /** The checks hold for one state of the branch, of the revisions, of the waivers and of the policies. */
  private async check({ head, proposals }: Sent, tip: string): Promise<CheckReport> {
    const { deps } = this.scope;
    const revisions = proposals.map(({ revision }) => revision);
    const waivers = (await deps.waivers.all()).map(({ id }) => id);
    const key = digestOf([
      head.commit,
      tip,
      await deps.policies.digest(),
      ...waivers,
      ...(await Promise.all(deps.checks.map((check) => check.stateFor?.(revisions) ?? ''))),
      ...revisions.map(({ stored }) => stored.version),
    ]);
    const [known, at] = [this.progress.checked, deps.clock.now()];
    if (known?.key === key && (known.report.status.state === 'success' || at - known.at < FAILURE_LIFETIME_MS))
      return known.report;
    this.progress.checked = { key, at, report: await reportOn(deps, revisions, head.strays) };
    return this.progress.checked.report;
  }

  /** Those that hold, by revision. */
  private approvalsOf({ proposals }: Sent): Map<string, RequestMember['approval']> {
    const { deps, repository } = this.scope;
    const members = new Map(this.record.members.map((member) => [member.id, member]));
    const approved = proposals.filter(({ revision }) => {
      const member = members.get(revision.id);
      const isUnchanged = repository.find(revision.id)?.stored.version === revision.stored.version;
      return member && isUnchanged && isApproved(deps, { member, revision });
    });
    return new Map(approved.map(({ revision: { id } }) => [id, members.get(id)?.approval]));
  }

  /** What keeps Veranda from asking for the merge. */
  private ownWaits(host: GitHost, { head }: Sent, status: CommitStatus, unapproved: number): string[] {
    if (unapproved > 0) return [`the approval of ${countOf(unapproved, 'other revision')} in it`];
    if (head.strays.length > 0)
      return [`someone to merge it on ${host.name}, since it also changes files that were not reviewed here`];
    return status.state === 'success' ? [] : [`its checks (${status.description})`];
  }

  private async save(patch: Partial<RequestRecord>): Promise<void> {
    const { deps, repository } = this.scope;
    if (isSameRecord({ ...this.record, ...patch }, this.record)) return;
    // Someone may have approved on another replica meanwhile.
    const merge = (now: RequestRecord): RequestRecord => {
      const present = new Map(now.members.map((member) => [member.id, member]));
      const members = patch.members?.flatMap((it) =>
        present.has(it.id) ? { ...it, approval: present.get(it.id)?.approval } : [],
      );
      return { ...now, ...patch, members: members ?? now.members };
    };
    const saved = await deps.requests.change(repository.settings, this.record.head, merge);
    if (!saved)
      throw new VerandaError('conflict', 'stale-version', 'Another replica has just finished this pull request.');
    this.record = saved;
  }
}
