import PQueue from 'p-queue';
import { upstreamStatus } from '../catalog/lineage';
import { latestOf, type Revision } from '../catalog/revision';
import { rememberedUntilChange } from '../catalog/until-change';
import type { Services } from '../services';
import { ownerOf } from '../variants/package/ownership';

interface Upgrade {
  readonly revision: Revision;
  readonly summary: string;
}

/** Across all repositories, whoever may see them. */
export interface OpenWork {
  /** Drafts, proposals and proposed deletions. */
  readonly open: readonly Revision[];
  readonly upgrades: readonly Upgrade[];
}

const surveys = rememberedUntilChange<Promise<OpenWork>>();

/** Finding it takes a look at every package. */
export function openWorkOf(services: Services): Promise<OpenWork> {
  return surveys(services.catalog, services.catalog, () => survey(services));
}

async function survey(services: Services): Promise<OpenWork> {
  const { repositories } = services.catalog;
  const open = repositories.flatMap(({ revisions }) =>
    revisions.filter(({ stored }) => stored.lifecycle !== 'Published'),
  );
  const upgrades = await new PQueue({ concurrency: 4 }).addAll(
    repositories.map(({ packages }) => async () => {
      const found: Upgrade[] = [];
      for (const siblings of packages.values()) found.push(...(await pendingUpgrade(services, siblings)));
      return found;
    }),
  );
  return { open, upgrades: upgrades.flat() };
}

/** An upgrade waits only while no draft has taken it up. Those of variants are rolled out together, not one by one. */
async function pendingUpgrade(services: Services, siblings: readonly Revision[]): Promise<Upgrade[]> {
  const revision = latestOf(siblings);
  if (!revision || ownerOf(revision.kptfile)) return [];
  const { current, newer } = await upstreamStatus(services, revision);
  if (!newer) return [];
  for (const draft of siblings.filter(({ isPublished }) => !isPublished)) {
    if (draft.upstreamLock && !(await upstreamStatus(services, draft)).newer) return [];
  }
  const summary =
    newer === current
      ? `${newer.label} has changed`
      : `${newer.label} is out; this has ${current?.label ?? revision.upstreamLock?.ref}`;
  return [{ revision, summary }];
}
