// Finds merges by git alone: for a host with no API, and for a pull request that someone opened by hand.

import { groupBy } from '@veranda/krm';
import type { Landing } from '@veranda/store';
import { idsIn, type RequestMember, type RequestRecord } from '../records/pull-request-records';
import { finishEach, finishMember } from './finish';
import { type Match, matchOf } from './match';
import { memberFor, type RepositoryScope } from './scope';

interface Sought {
  readonly member: RequestMember;
  readonly record?: RequestRecord;
}

interface Found extends Sought, Match {
  readonly landing: Landing;
  /** Whether git's history says so, and not just the files. */
  readonly isCertain: boolean;
}

/** It leaves out the pull requests from the heads in `known`, whose merge the host has told of. */
export async function finishFound(
  scope: RepositoryScope,
  records: readonly RequestRecord[],
  known: ReadonlySet<string>,
): Promise<void> {
  const { repository } = scope;
  const sent = idsIn(records);
  const others = repository.revisions.filter(({ id, stored }) => stored.lifecycle === 'Proposed' && !sent.has(id));
  const sought: Sought[] = [
    ...records
      .filter(({ head }) => !known.has(head))
      .flatMap((record) => record.members.map((member) => ({ record, member }))),
    ...others.map((revision) => ({ member: memberFor(revision) })),
  ];
  const found = (await Promise.all(sought.map((one) => find(scope, one)))).flatMap((one) => one ?? []);
  if (found.length === 0) return;

  const next = [...groupBy(found, ({ member }) => member.package).values()].flatMap((same) => firstOf(same) ?? []);
  await finishEach(next, ({ record, member, landing }) =>
    finishMember(scope, member, landing, record && { number: record.number, url: record.url }),
  );
  await repository.reindex();
  // What was published has claimed its commit. The others of its package may have later ones.
  const hasGone = next.some(({ member }) => !member.isDeletion && repository.find(member.id)?.isPublished !== false);
  if (hasGone && next.length < found.length) await finishFound(scope, records, known);
}

/** The one of a package to publish next: the earliest, and of those that one merge may have brought, the best match. */
function firstOf(same: readonly Found[]): Found | undefined {
  const isWithin = ({ landing }: Found, other: Found): boolean =>
    other.isCertain &&
    landing.position <= other.landing.position &&
    landing.position > other.landing.position - other.landing.commits;
  return same
    .filter((one) => one.isCertain || !same.some((other) => isWithin(one, other)))
    .sort(
      (a, b) => a.landing.position - b.landing.position || Number(b.isExact) - Number(a.isExact) || b.files - a.files,
    )[0];
}

async function find({ repository, git }: RepositoryScope, sought: Sought): Promise<Found | undefined> {
  const { member, record } = sought;
  const revision = repository.find(member.id);
  const foundAt = async (
    commit: string,
    isCertain: boolean,
    match: Match = { isExact: true, files: 0 },
  ): Promise<Found | undefined> => {
    const landing = await git.landingAt(commit, { head: record?.head, workspace: member.workspace });
    return landing && { ...sought, ...match, landing, isCertain };
  };
  if (member.isDeletion) {
    const isGone =
      record?.state === 'open' &&
      revision?.stored.lifecycle !== 'Published' &&
      member.content === (await git.contentAt(member.package));
    return isGone ? foundAt(await git.tip(), true) : undefined;
  }
  if (!revision || revision.isPublished) return undefined;

  const head = record?.commit === undefined ? undefined : { branch: record.head, commit: record.commit };
  for (const { commit, merges, isCopy = false } of await git.candidates(revision.stored, head)) {
    const wasSent = merges === 'head' && (await git.effectOf(revision.stored)).content === member.content;
    if (merges === 'revision' || wasSent) return foundAt(commit, true);
    const match = await matchOf(git, revision, commit);
    // Someone may have made the same change by chance, and taken it back.
    if (match && (isCopy || (await matchOf(git, revision, await git.tip())))) return foundAt(commit, isCopy, match);
  }
  return undefined;
}
