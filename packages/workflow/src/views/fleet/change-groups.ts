import { baseNameOf, groupBy } from '@veranda/krm';
import type { Change } from '@veranda/merge';
import type { ComputeDeps } from '../../basics/dependencies';
import { rememberedAsync } from '../../basics/promises';
import { READS_ALL } from '../../catalog/reader';
import type { Revision } from '../../catalog/revision';
import { ownerOf } from '../../files/ownership';
import { plainFiles } from '../../files/plain-files';
import { noticesIn } from '../../merging/merge-notices';
import type { TargetDeps } from '../../targets/indexes';
import { impactBetween, statesOf } from '../../targets/revision-impact';
import { digest, type KeyedChange, keyedChanges } from './change-keys';
import { type Candidate, type Examined, examineEach } from './examine';

export interface ChangeGroup {
  readonly id: string;
  readonly sites: Candidate[];
  readonly changes: number;
  readonly renders: boolean;
  /** What the merges at its sites found worth a look. */
  readonly notices: string[];
  /** The id of the largest group of its kin, and how this one departs from that. */
  readonly usual: string;
  readonly extra: Change[];
  readonly missing: Change[];
}

interface Alike extends Pick<ChangeGroup, 'id' | 'sites' | 'renders'> {
  /** Equal for groups that are expected to make the same change. */
  readonly kin: string;
  readonly changes: KeyedChange[];
  readonly notices: Set<string>;
}

const MOST_DEPARTURES = 50;

/** Against what the draft began from, as in the review of a single revision. */
const changesOf = rememberedAsync(async (revision: Revision, { compute }: ComputeDeps): Promise<KeyedChange[]> => {
  const { repository, stored } = revision;
  const [{ began = new Map() }, files] = await Promise.all([revision.baseline(), revision.files()]);
  const variant = ownerOf(revision.kptfile) ?? [];
  const names = [stored.package, baseNameOf(stored.package), repository.settings.name].concat(variant);
  return compute(keyedChanges, plainFiles(began), plainFiles(files), names);
});

/** The same edit of a base reaches other targets in another repository, and a group is shown with one impact. */
const impactKeyOf = rememberedAsync(async (revision: Revision, deps: TargetDeps): Promise<string> => {
  const changes = await impactBetween(deps, await statesOf({ ...deps, reader: READS_ALL }, revision));
  return digest(
    changes
      .map(({ target, status, difference }) => `${target.name} ${status} ${difference.key}`)
      .sort()
      .join(),
  );
});

const noticesAt = rememberedAsync(async (revision: Revision) => noticesIn(await revision.history()));

/** Drafts and proposals that have no conflict, grouped by what they change. What fails, then the rarest, come first. */
export async function groupChanges(
  deps: TargetDeps,
  candidates: readonly Candidate[],
): Promise<{ groups: ChangeGroup[]; unreadable: Examined<unknown>['unreadable'] }> {
  const { findings, unreadable } = await examineEach(
    candidates.filter(({ revision }) => !revision.hasConflicts),
    async (revision) => ({ changes: await changesOf(revision, deps), notices: await noticesAt(revision) }),
  );
  const impactKeys = await impactKeysAmong(deps, findings);
  const groups = new Map<string, Alike>();
  for (const [member, finding] of findings) {
    const renders = !member.fails;
    const upstream = member.revision.upstreamLock?.commit;
    const id = digest([upstream, renders, keyOf(finding.changes), impactKeys.get(member.revision)].join());
    // Drafts that are not a fleet's have something to do with each other only if they share a name.
    const kin = [upstream, member.variant === undefined && member.revision.stored.workspace].join();
    const group = groups.get(id) ?? { ...finding, id, kin, renders, sites: [], notices: new Set<string>() };
    groups.set(id, group);
    group.sites.push(member);
    for (const notice of finding.notices) group.notices.add(notice);
  }
  const ranked = [...groups.values()].sort((a, b) => +a.renders - +b.renders || a.sites.length - b.sites.length);
  const largest = new Map(ranked.map((group) => [group.kin, group]));
  return {
    groups: ranked.map(({ id, kin, sites, changes, renders, notices }) => {
      const usual = largest.get(kin) as Alike;
      return {
        id,
        sites,
        renders,
        notices: [...notices].slice(0, MOST_DEPARTURES),
        changes: changes.length,
        usual: usual.id,
        extra: without(changes, usual.changes),
        missing: without(usual.changes, changes),
      };
    }),
    unreadable,
  };
}

function keyOf(changes: readonly KeyedChange[]): string {
  return changes
    .map(({ key }) => key)
    .sort()
    .join();
}

/** It takes builds, so only for drafts of the package `.` that would otherwise share a group. */
async function impactKeysAmong(
  deps: TargetDeps,
  findings: Examined<{ changes: KeyedChange[] }>['findings'],
): Promise<Map<Revision, string>> {
  const plain = findings.filter(([{ revision }]) => revision.isPlain);
  const alike = [...groupBy(plain, ([, { changes }]) => keyOf(changes)).values()].filter((same) => same.length > 1);
  const impacts = await examineEach(
    alike.flat().map(([member]) => member),
    (revision) => impactKeyOf(revision, deps).catch(() => revision.id),
  );
  return new Map(impacts.findings.map(([{ revision }, key]) => [revision, key]));
}

function without(changes: readonly KeyedChange[], others: readonly KeyedChange[]): Change[] {
  const keys = new Set(others.map(({ key }) => key));
  return changes.flatMap(({ key, change }) => (keys.has(key) ? [] : [change])).slice(0, MOST_DEPARTURES);
}
