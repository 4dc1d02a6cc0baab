import { baseNameOf } from '@veranda/krm';
import type { Change } from '@veranda/merge';
import type { ComputeDeps } from '../../basics/dependencies';
import { rememberedAsync } from '../../basics/promises';
import type { Revision } from '../../catalog/revision';
import { hasConflictGate } from '../../files/conflict-gate';
import { ownerOf } from '../../files/ownership';
import { plainFiles } from '../../files/plain-files';
import { noticesIn } from '../../merging/merge-notices';
import type { Member, VariantStatus } from '../../variants/desired/variant-source';
import { digest, type KeyedChange, keyedChanges } from './change-keys';
import { type Examined, examineOpen } from './examine';

export interface ChangeGroup {
  readonly id: string;
  readonly sites: Member[];
  readonly changes: number;
  readonly renders: boolean;
  /** What the merges at its sites found worth a look. */
  readonly notices: string[];
  /** The id of the largest group with the same upstream, and how this one departs from that. */
  readonly usual: string;
  readonly extra: Change[];
  readonly missing: Change[];
}

interface Alike extends Pick<ChangeGroup, 'id' | 'sites' | 'renders'> {
  readonly upstream: string | undefined;
  readonly changes: KeyedChange[];
  readonly notices: Set<string>;
}

const MOST_DEPARTURES = 50;

/** Against what the draft began from, as in the review of a single revision. */
const changesOf = rememberedAsync(async (revision: Revision, { compute }: ComputeDeps): Promise<KeyedChange[]> => {
  const { repository, stored } = revision;
  const [{ began = new Map() }, files] = await Promise.all([repository.store.baseline(stored), revision.files()]);
  const variant = ownerOf(revision.kptfile) ?? [];
  const names = [stored.package, baseNameOf(stored.package), repository.settings.name].concat(variant);
  return compute(keyedChanges, plainFiles(began), plainFiles(files), names);
});

const noticesAt = rememberedAsync(async (revision: Revision) => noticesIn(await revision.history()));

/** Drafts and proposals that have no conflict, grouped by what they change. What fails, then the rarest, come first. */
export async function groupChanges(
  deps: ComputeDeps,
  variants: readonly VariantStatus[],
): Promise<{ groups: ChangeGroup[]; unreadable: Examined<unknown>['unreadable'] }> {
  const { findings, unreadable } = await examineOpen(
    variants.filter(({ target }) => target && !hasConflictGate(target.kptfile)),
    async (revision, { render = 'clean' }) => ({
      changes: await changesOf(revision, deps),
      notices: await noticesAt(revision),
      renders: render === 'clean',
    }),
  );
  const groups = new Map<string, Alike>();
  for (const [member, finding] of findings) {
    const upstream = member.revision.upstreamLock?.commit;
    const id = digest([upstream, finding.renders, ...finding.changes.map(({ key }) => key).sort()].join());
    const group = groups.get(id) ?? { ...finding, id, upstream, sites: [], notices: new Set<string>() };
    groups.set(id, group);
    group.sites.push(member);
    for (const notice of finding.notices) group.notices.add(notice);
  }
  const ranked = [...groups.values()].sort((a, b) => +a.renders - +b.renders || a.sites.length - b.sites.length);
  const largest = new Map(ranked.map((group) => [group.upstream, group]));
  return {
    groups: ranked.map(({ id, upstream, sites, changes, renders, notices }) => {
      const usual = largest.get(upstream) as Alike;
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

function without(changes: readonly KeyedChange[], others: readonly KeyedChange[]): Change[] {
  const keys = new Set(others.map(({ key }) => key));
  return changes.flatMap(({ key, change }) => (keys.has(key) ? [] : [change])).slice(0, MOST_DEPARTURES);
}
