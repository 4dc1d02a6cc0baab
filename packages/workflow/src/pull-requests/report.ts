// What a host is told. It is read by whoever reads the repository there, so it is built with no more rights than that.

import type { CommitStatus, Description, GitHost, PullRequest } from '@veranda/git-hosts';
import { hasCode, isTooLarge } from '@veranda/krm';
import { deployedBy, type Risk, risksOf } from '@veranda/policy';
import type { Actor } from '@veranda/store';
import type { TargetIndex } from '@veranda/targets';
import PQueue from 'p-queue';
import { countOf } from '../basics/words';
import { readerOfOne } from '../catalog/reader';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import { riskContextOf, risksOfDeletion } from '../checks/list/risks';
import { blockersOf, checksOf } from '../checks/run-checks';
import type { RequestRecord } from '../records/pull-request-records';
import { describeImpact } from '../revisions/compare/impact-groups';
import { fenced, impactAsMarkdown, printable } from '../revisions/compare/impact-text';
import { namesOfRisks, unacknowledged } from '../revisions/review/acknowledgement';
import { publicationOf } from '../revisions/review/package-history';
import { indexOf } from '../targets/indexes';
import { impactBetween, type States } from '../targets/revision-impact';
import type { Sent } from './head';
import type { Proposal, PullRequestDeps, RepositoryScope } from './scope';

export const STATUS_CONTEXT = 'veranda/checks';
const OWN_START = '<!-- Veranda rewrites from here -->';
const OWN_END = '<!-- Veranda rewrites up to here -->';
const MOST_NAMED = 50;
const MOST_IN_STATUS = 3;
const MOST_TITLE = 200;
const MOST_MESSAGE = 2000;
const CHECKS_AT_ONCE = 16;

export function forHost({ deps, repository }: RepositoryScope): PullRequestDeps {
  return { ...deps, reader: readerOfOne(deps.catalog, deps.compute, repository.settings.name, deps.controlUrl) };
}

/** Who proposed it and why, and a title of one line. */
export async function proposalWords(record: RequestRecord, proposals: readonly Proposal[]): Promise<Words> {
  const [{ member, revision }] = proposals as [Proposal];
  const { repository, stored, label } = revision;
  const step =
    proposals.length > 1
      ? { actor: record.by, message: record.message }
      : await (member.isDeletion
          ? repository.store.deletionRequest(stored)
          : publicationOf(revision).then((it) => it.proposed));
  const { actor = record.by, message = '' } = step ?? {};
  const verb = proposals.every((it) => it.member.isDeletion) ? 'Delete' : 'Publish';
  const subject = proposals.length > 1 ? countOf(proposals.length, 'package') : label;
  const title =
    printable(message.trim().split('\n')[0] ?? '')
      .slice(0, MOST_TITLE)
      .trim() || `${verb} ${subject}`;
  return { actor, message, title: inert(title) };
}

export interface Words {
  readonly actor: Actor;
  readonly message: string;
  readonly title: string;
}

export async function describeRequest(
  scope: RepositoryScope & { host: GitHost },
  { head, proposals }: Sent,
  words: Words,
  /** What it says on the host now. */
  present = '',
): Promise<Description> {
  const { repository, git, host } = scope;
  const deps = forHost(scope);
  const names = proposals
    .slice(0, MOST_NAMED)
    .map(({ member, revision }) => `${member.isDeletion ? 'Delete' : 'Publish'} ${revision.label}`);
  const more = proposals.length > MOST_NAMED ? [`and ${proposals.length - MOST_NAMED} more`] : [];
  const said = words.message ? `:\n${words.message.slice(0, MOST_MESSAGE)}` : '';
  const link = linkTo(
    deps,
    proposals.map(({ revision }) => revision),
  );
  const intro =
    fenced([...names, ...more, '', `Proposed by ${words.actor.name}${said}`].join('\n'), 'text') +
    (link ? `[Review it in Veranda](${link})\n\n` : '');
  const indexAt = async (commit: string): Promise<TargetIndex> =>
    indexOf(deps, { repository, stored: {} }, await git.snapshotAt(commit));
  const states = async (): Promise<States> => ({ before: await indexAt(head.base), after: await indexAt(head.commit) });
  const [above, below] = othersWordsIn(present);
  const [start, end] = [`${above}${OWN_START}\n\n${intro}`, `\n${OWN_END}${below}`];
  const room = Math.max(0, host.mostCharacters - start.length - end.length);
  return { title: words.title, body: start + (await impactText(deps, states, room)) + end };
}

/** What people wrote around Veranda's part, such as a ticket's number. A quoted message in that part may hold the marks. */
function othersWordsIn(body: string): [above: string, below: string] {
  const [start, end] = [body.indexOf(OWN_START), body.lastIndexOf(OWN_END)];
  if (start >= 0 && end > start) return [body.slice(0, start), body.slice(end + OWN_END.length)];
  const rest = body.replaceAll(OWN_START, '').replaceAll(OWN_END, '').trim();
  return ['', rest && `\n\n${rest}`];
}

export async function impactText(deps: PullRequestDeps, read: () => Promise<States>, most: number): Promise<string> {
  try {
    const states = await read();
    const changes = await impactBetween(deps, states);
    const risks = risksAsMarkdown(
      await risksOf(deps.compute, await deployedBy(states, changes), riskContextOf(deps)),
      most / 2,
    );
    return risks + impactAsMarkdown(await describeImpact(deps.compute, states, changes), most - risks.length);
  } catch (error) {
    // Its words might quote a secret.
    if (isTooLarge(error)) return '### The impact is too large to show here\n';
    throw error;
  }
}

/** As many as fit. */
function risksAsMarkdown(risks: readonly Risk[], most: number): string {
  if (risks.length === 0) return '';
  let room = most;
  const shown = risks
    .map(({ message, effect, file, line, targets }) =>
      fenced(`${message}\n${effect}\n${file}:${line}, in ${countOf(targets.length, 'target')}`, 'text'),
    )
    .filter((text) => {
      room -= text.length;
      return room > 0;
    });
  const more = shown.length < risks.length ? `And ${risks.length - shown.length} more.\n\n` : '';
  return `### ${countOf(risks.length, 'risk')}\n\n${shown.join('')}${more}`;
}

export function linkTo({ publicUrl }: PullRequestDeps, revisions: readonly Revision[]): string | undefined {
  const [{ id, repository }] = revisions as [Revision];
  const path =
    revisions.length > 1
      ? `revisions?repository=${repository.settings.name}&lifecycle=Proposed`
      : `revisions/${id}/changes`;
  return publicUrl && new URL(path, publicUrl).href;
}

export interface CheckReport {
  /** Of the checks alone. */
  readonly status: CommitStatus;
  /** By revision, the names of the risks that need acknowledging. */
  readonly risks: ReadonlyMap<string, string[]>;
}

/** The checks of approving, but for who approves. A summary quotes no file. */
export async function reportOn(
  deps: PullRequestDeps,
  revisions: readonly Revision[],
  strays: readonly string[] = [],
): Promise<CheckReport> {
  const risks = new Map<string, string[]>();
  const report = (state: CommitStatus['state'], description: string): CheckReport => ({
    status: { context: STATUS_CONTEXT, state, description, url: linkTo(deps, revisions) },
    risks,
  });
  const blockersIn = async (revision: Revision): Promise<ReturnType<typeof blockersOf>> => {
    const checks = await checksOf(deps, revision);
    const own = revision.isPublished ? await risksOfDeletion(deps, revision) : checks.flatMap((it) => it.risks ?? []);
    const names = namesOfRisks(own);
    if (names.length > 0) risks.set(revision.id, names);
    return blockersOf(checks, 'approving').slice(0, 1);
  };
  const queue = new PQueue({ concurrency: CHECKS_AT_ONCE });
  const failures = (await queue.addAll(revisions.map((it) => () => blockersIn(it)))).flat();
  if (strays.length > 0)
    return report('failure', `It also changes ${countOf(strays.length, 'file')} that Veranda has not checked`);
  const [first] = failures;
  if (!first) return report('success', 'All checks pass');
  return report(
    'failure',
    revisions.length > 1 ? `${failures.length} of ${revisions.length} fail: ${first.summary}` : first.summary,
  );
}

/** A risk keeps it pending until an approval accepts that. A change without one needs no approval here. */
export function statusOf({ status, risks }: CheckReport, approvalOf: (id: string) => string | undefined): CommitStatus {
  if (status.state !== 'success' || risks.size === 0) return status;
  const open = [...new Set([...risks].flatMap(([id, names]) => unacknowledged(names, approvalOf(id))))].sort();
  if (open.length === 0) return { ...status, description: 'All checks pass, and its risks are acknowledged' };
  const description = `${countOf(open.length, 'risk')} to acknowledge by approving in Veranda: ${open.slice(0, MOST_IN_STATUS).join(', ')}`;
  return { ...status, state: 'pending', description };
}

export function mergeWords(title: string, approver: string, message?: string): Description {
  return { title, body: printable(`Approved in Veranda by ${approver}.${message ? `\n\n${inert(message)}` : ''}`) };
}

/** Its reviewers on the host would not know otherwise, nor would someone who reopens it there. */
export async function explainClosing(
  host: GitHost,
  repository: Repository,
  { members }: RequestRecord,
  { number }: PullRequest,
): Promise<void> {
  const draft = repository.find(members[0]?.id ?? '');
  const step =
    draft?.stored.lifecycle === 'Draft'
      ? (await draft.history()).find(({ action }) => action === 'rejected' || action === 'reopened')
      : undefined;
  const reason = step?.message ? fenced(`${step.actor.name}: ${step.message.slice(0, MOST_MESSAGE)}`, 'text') : '';
  const text = `Closed, since it is no longer proposed in Veranda. Proposing it there opens it again.\n\n${reason}`;
  await host
    .comment(number, 'veranda-closed', text)
    .catch((error) => hasCode(error, 'host-refused') || Promise.reject(error));
}

/** A title has no code span. A joiner that cannot be seen keeps it from mentioning anyone, or closing an issue. */
function inert(title: string): string {
  return title.replace(/[#!](?=\d)|(?<!\w)@(?=\w)|\/issues(?=\/)/g, '$&\u2060');
}
