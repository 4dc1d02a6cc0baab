import { groupBy, remembered } from '@veranda/krm';
import type { ControlRepository } from '@veranda/store';
import { atMost } from '../../basics/promises';
import { countOf } from '../../basics/words';
import type { FetchDeps } from '../../catalog/lineage';
import type { Revision } from '../../catalog/revision';
import type { RenderDeps } from '../../checks/output/rendering';
import { ownerOf } from '../../files/ownership';
import { rolloutHolding } from '../../rollouts/staged/hold';
import type { Survey, TargetSurvey } from '../targets/survey';
import type { InboxChecks } from './inbox-checks';
import type { InboxStatus } from './inbox-status';
import { openWorkOf, type PackageNotice } from './open-work';

export interface InboxItem extends Pick<InboxStatus, 'summary' | 'overlay'> {
  readonly kind: PackageNotice['kind'] | InboxStatus['kind'];
  readonly revision: Revision;
  /** Whether it is still to be checked, so that its kind and summary may change. */
  readonly pending?: boolean;
}

// Beyond this, the drafts of variants would bury all else. The fleet shows them, grouped.
const MOST_OF_VARIANTS = 25;

/** What waits for a decision, newest first. It waits up to `patienceMs` for checks, which then go on by themselves. */
export async function inbox(
  deps: FetchDeps &
    RenderDeps & {
      readonly records: ControlRepository;
      readonly inboxChecks: InboxChecks;
      readonly survey: TargetSurvey;
    },
  sees: (repository: string) => boolean,
  patienceMs = Number.POSITIVE_INFINITY,
): Promise<InboxItem[]> {
  if (patienceMs === Number.POSITIVE_INFINITY) await deps.catalog.untilRead(sees);
  const { open, notices } = await openWorkOf(deps);
  const isSeen = ({ repository }: Revision): boolean => sees(repository.settings.name);
  const records = await deps.records.read();
  // Those have been approved, and their rollout says if it needs someone.
  const isStaged = ({ id, stored }: Revision): boolean => rolloutHolding(records, id)?.site.version === stored.version;
  const seen = open.filter((revision) => isSeen(revision) && !isStaged(revision));
  const isCrowded = seen.filter(isOpenForVariant).length > MOST_OF_VARIANTS;
  const listed = seen.filter((revision) => !(isCrowded && isOpenForVariant(revision)));
  deps.inboxChecks.keepOnly(open);
  const checked = (await deps.inboxChecks.statusesOf(listed, patienceMs)).map(
    ({ revision, pending, status: { kind, summary, guarded, overlay } }): InboxItem => ({
      revision,
      kind,
      overlay,
      pending,
      summary: deps.reader.readsAll ? summary : (guarded ?? summary),
    }),
  );
  const items = [
    ...withoutCrowds(notices.filter(({ revision }) => isSeen(revision))),
    ...checked,
    ...(await brokenTargets(deps, sees, patienceMs)),
  ];
  return items.sort((a, b) => timeOf(b.revision) - timeOf(a.revision));
}

/** One item for each branch on which targets do not build. */
async function brokenTargets(
  { catalog, survey, reader }: Parameters<typeof inbox>[0],
  sees: (repository: string) => boolean,
  patienceMs: number,
): Promise<InboxItem[]> {
  const items = catalog.repositories
    .filter(({ plain }) => plain)
    .map(async (repository): Promise<InboxItem[]> => {
      const { plain: revision, settings } = repository;
      if (!revision || !sees(settings.name)) return [];
      // Its own page says why a repository cannot be surveyed.
      const look = (): Promise<Survey | undefined> =>
        survey.of(repository, reader, true, patienceMs).catch(() => undefined);
      if (patienceMs === Number.POSITIVE_INFINITY) await look().then(() => survey.idle());
      const { targets = [] } = (await atMost(patienceMs, look())) ?? {};
      const [first, ...others] = targets.filter(({ built }) => built?.status === 'failed');
      if (!first) return [];
      const names =
        first.target.name + (others.length > 0 ? ` and ${countOf(others.length, 'other target')} do` : ' does');
      return [
        { kind: 'build', revision, overlay: first.target.name, summary: `${names} not build. ${first.built?.reason}` },
      ];
    });
  return (await Promise.all(items)).flat();
}

const timeOf = remembered(({ stored }: Revision) => Date.parse(stored.updatedAt));

function isOpenForVariant(revision: Revision): boolean {
  return !revision.isPublished && ownerOf(revision.kptfile) !== undefined;
}

/** One moved tag may concern every site of a fleet. The first few then stand for the rest. */
function withoutCrowds(notices: readonly PackageNotice[]): PackageNotice[] {
  const crowdOf = ({ kind, revision, summary }: PackageNotice): string =>
    kind === 'moved' && ownerOf(revision.kptfile) ? summary : `${kind} ${revision.id}`;
  return [...groupBy(notices, crowdOf).values()].flatMap((crowd) => {
    const [first] = crowd;
    if (!first || crowd.length <= MOST_OF_VARIANTS) return crowd;
    return [{ ...first, summary: `${first.summary}, as did ${countOf(crowd.length - 1, 'other site')}` }];
  });
}
