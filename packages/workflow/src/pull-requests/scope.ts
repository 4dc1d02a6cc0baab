import { randomBytes } from 'node:crypto';
import type { GitHost, PullRequest } from '@veranda/git-hosts';
import { VerandaError } from '@veranda/krm';
import { type Actor, type Clock, type PullRequestStore, REQUEST_BRANCHES, remoteKey } from '@veranda/store';
import type { Logger } from '../basics/dependencies';
import type { Turns } from '../basics/turns';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import type { PullRequestRecords, RequestMember, RequestRecord } from '../records/pull-request-records';
import type { ReviewDeps } from '../revisions/review/lifecycle';
import { downstreamOf } from '../variants/desired/observed-state';
import type { Variants } from '../variants/variants';
import type { Hosts } from './hosts';

/** Anyone who can push to the control repository can write a record, so an approval counts only with its proof. */
export interface ApprovalProofs {
  make(text: string, by: Actor): string;
  /** Whether it was made for this text, by someone who may still approve in the repository. */
  holds(proof: string, text: string, repository: string): boolean;
}

export interface PullRequestDeps extends Omit<ReviewDeps, 'publisher'> {
  readonly hosts: Hosts;
  readonly turns: Turns;
  readonly requests: PullRequestRecords;
  readonly variants: Pick<Variants, 'retire'>;
  readonly clock: Clock;
  readonly log: Logger;
  readonly controlUrl: string;
  readonly proofs: ApprovalProofs;
  /** Where people reach the console, if that is known. */
  readonly publicUrl: URL | undefined;
}

/** What all work on the pull requests of one repository needs. */
export interface GitScope {
  readonly deps: PullRequestDeps;
  readonly repository: Repository;
  readonly git: PullRequestStore;
}

export interface RepositoryScope extends GitScope {
  readonly host: GitHost | undefined;
}

/** As last seen. */
export async function recordsIn({ deps, repository }: GitScope): Promise<readonly RequestRecord[]> {
  return (await deps.requests.of(repository.settings)).requests;
}

/** Only the records say which commits of the branch were revisions of the plain package. */
export async function tellMerged({ requests }: PullRequestDeps, { store, settings }: Repository): Promise<void> {
  await store.pullRequests?.tell({ merged: (await requests.of(settings)).merged });
}

/** A member that is still proposed, with its revision as it is now. */
export interface Proposal {
  readonly member: RequestMember;
  readonly revision: Revision;
}

/** Those that would change the branch, each with the content that a pull request must have for it. */
export async function withEffect<Item extends { readonly revision: Revision }>(
  { git }: GitScope,
  items: readonly Item[],
): Promise<(Item & { readonly content: string })[]> {
  const all = await Promise.all(items.map(async (item) => ({ item, ...(await git.effectOf(item.revision.stored)) })));
  return all.flatMap(({ item, content, changesBranch }) => (changesBranch ? { ...item, content } : []));
}

export type Sendable = Proposal & { readonly content: string };

export function isProposed({ stored }: Revision): boolean {
  return stored.lifecycle === 'Proposed' || stored.lifecycle === 'DeletionProposed';
}

export function proposalsOf(repository: Repository, { members }: RequestRecord): Proposal[] {
  return members.flatMap((member) => {
    const revision = repository.find(member.id);
    return revision?.stored.lifecycle === (member.isDeletion ? 'DeletionProposed' : 'Proposed')
      ? { member, revision }
      : [];
  });
}

export function memberFor({ id, stored, siblings }: Revision): RequestMember {
  const { package: name, workspace, version, lifecycle, onBranch } = stored;
  const variant = onBranch ? downstreamOf(siblings).owner : undefined;
  return { id, package: name, workspace, version, isDeletion: lifecycle === 'DeletionProposed', variant };
}

const NAME_LENGTH = 40;

export function recordFor(members: readonly RequestMember[], by: Actor, message?: string): RequestRecord {
  const [{ package: name, workspace }] = members as [RequestMember];
  const words = members.length > 1 ? `${members.length}-packages` : `${name}-${workspace}`;
  const stem = words
    .replace(/[^a-z\d]+/gi, '-')
    .slice(-NAME_LENGTH)
    .replace(/^-|-$/g, '');
  const head = `${REQUEST_BRANCHES}${stem}-${randomBytes(3).toString('hex')}`;
  return { head, state: 'open', number: null, url: null, by, message, members: [...members] };
}

export function proofOf({ proofs }: PullRequestDeps, revision: Revision, by: Actor): string {
  return proofs.make(termsOf(revision, by), by);
}

export function isApproved({ proofs }: PullRequestDeps, { member: { approval }, revision }: Proposal): boolean {
  return !!approval && proofs.holds(approval.proof, termsOf(revision, approval.by), revision.repository.settings.name);
}

/** An approval is of one version. */
function termsOf({ repository, id, stored }: Revision, by: Actor): string {
  return JSON.stringify([remoteKey(repository.settings.url), id, stored.version, by.email]);
}

/** Someone may point a pull request at another branch, which has other rules and no review here. */
export function requireBase({ repository: { settings } }: GitScope, request: PullRequest): PullRequest {
  if (request.base === settings.branch) return request;
  const message = `Pull request ${request.number} now goes to ${request.base}. Point it at ${settings.branch} again, or close it.`;
  throw new VerandaError('conflict', 'head-changed', message);
}

/** No host merges onto a named commit of the base, so this is looked at last. The checks may have taken minutes. */
export async function confirmMerge(
  scope: GitScope,
  host: GitHost,
  number: number,
  checkedTip: string | undefined,
): Promise<void> {
  requireBase(scope, await host.get(number));
  await scope.repository.requireLatest();
  if ((await scope.git.tip()) === checkedTip) return;
  throw new VerandaError(
    'conflict',
    'branch-moved',
    `The branch ${scope.repository.settings.branch} kept changing while this was checked.`,
  );
}
