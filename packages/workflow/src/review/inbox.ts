import { messageOf, remembered } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import type { Revision } from '../catalog/revision';
import { coverOf } from '../control/waivers';
import { manifestChecks } from '../manifests/manifest-checks';
import { hasConflictGate } from '../merging/conflict-gate';
import type { Services } from '../services';
import { ownerOf } from '../variants/package/ownership';
import { conflictsCheck, renderCheck } from './checks';
import { openWorkOf } from './open-work';

export interface InboxItem {
  readonly kind: 'review' | 'deletion' | 'conflicts' | 'failing' | 'upgrade' | 'draft';
  readonly revision: Revision;
  readonly summary: string;
}

interface Verdict extends Omit<InboxItem, 'revision'> {
  /** The summary without a build's own words, which may quote a remote base. */
  readonly guarded?: string;
}

// Judging a draft takes a render, and the answer holds until its version or its waivers change.
const verdicts = new LRUCache<string, Verdict>({ max: 20_000 });
// A build may fail for a passing reason, such as a remote base that cannot be reached.
const FAILURE_LIFETIME_MS = 60_000;

// Beyond this, the drafts of variants would bury all else. The fleet shows them, grouped.
const MOST_OF_VARIANTS = 25;

const judging = new PQueue({ concurrency: 4 });

/** What waits for a decision, newest first. */
export async function inbox(services: Services, sees: (repository: string) => boolean): Promise<InboxItem[]> {
  const [{ open, upgrades }, waivers] = await Promise.all([openWorkOf(services), services.waivers.all()]);
  const isSeen = ({ repository }: Revision): boolean => sees(repository.settings.name);
  const seen = open.filter(isSeen);
  const isCrowded = seen.filter(isOpenForVariant).length > MOST_OF_VARIANTS;
  const judged = seen
    .filter((revision) => !(isCrowded && isOpenForVariant(revision)))
    .map(async (revision): Promise<InboxItem> => {
      const key = [revision.id, revision.stored.version, ...coverOf(waivers, revision.id).map(({ id }) => id)].join(
        ' ',
      );
      const { kind, summary, guarded } =
        verdicts.get(key) ?? (await judging.add(async () => verdicts.get(key) ?? judge(services, revision, key)));
      return { revision, kind, summary: (services.checkReader && guarded) ?? summary };
    });
  const items = [
    ...upgrades.filter(({ revision }) => isSeen(revision)).map((upgrade) => ({ ...upgrade, kind: 'upgrade' as const })),
    ...(await Promise.all(judged)),
  ];
  return items.sort((a, b) => timeOf(b.revision) - timeOf(a.revision));
}

const timeOf = remembered(({ stored }: Revision) => Date.parse(stored.updatedAt));

function isOpenForVariant(revision: Revision): boolean {
  return !revision.isPublished && ownerOf(revision.kptfile) !== undefined;
}

async function judge(services: Services, revision: Revision, key: string): Promise<Verdict> {
  const { lifecycle, updatedBy } = revision.stored;
  if (lifecycle === 'DeletionProposed') return { kind: 'deletion', summary: 'Proposed for deletion' };
  try {
    // Everyone shares a verdict, so it must not depend on what its first reader may read.
    const verdict = await judgeContent({ ...services, checkReader: undefined }, revision);
    verdicts.set(key, verdict, { ttl: verdict.kind === 'failing' ? FAILURE_LIFETIME_MS : 0 });
    return verdict;
  } catch (error) {
    return { kind: 'failing', summary: `Last changed by ${updatedBy.name}. ${messageOf(error)}` };
  }
}

async function judgeContent(services: Services, revision: Revision): Promise<Verdict> {
  const { repository, stored } = revision;
  if (stored.lifecycle === 'Draft') {
    const conflicts = hasConflictGate(revision.kptfile) ? await conflictsCheck(revision) : undefined;
    if (conflicts?.passed === false)
      return { kind: 'conflicts', summary: `${conflicts.summary}. ${conflicts.details[0]}` };
    const render = await renderCheck(services, revision);
    const failed = (render.passed ? await manifestChecks(services, revision) : [render]).find(({ passed }) => !passed);
    if (failed)
      return {
        kind: 'failing',
        summary: failed.details[0] ?? failed.summary,
        guarded: render.passed ? failed.summary : undefined,
      };
  }
  const [last] = await repository.store.history(stored);
  const remark = last?.message ? `: ${last.message}` : '';
  if (stored.lifecycle === 'Proposed')
    return { kind: 'review', summary: `Proposed by ${stored.updatedBy.name}${remark}` };
  return {
    kind: 'draft',
    summary: `${last?.action === 'rejected' ? 'Rejected' : 'Saved'} by ${stored.updatedBy.name}${remark}`,
  };
}
