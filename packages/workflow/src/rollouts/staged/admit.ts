import { messageOf, VerandaError } from '@veranda/krm';
import { type Actor, differingPaths } from '@veranda/store';
import { type Placement, placeInPath, placementOf } from '@veranda/targets';
import PQueue from 'p-queue';
import { countOf, someOf } from '../../basics/words';
import { type Intent, revisionAsSeen } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import type { CheckDeps, RevisionRisk } from '../../checks/list/check';
import { checksOf, refuseIfBlocked } from '../../checks/run-checks';
import { acknowledged } from '../../revisions/review/acknowledgement';
import type { TargetDeps } from '../../targets/indexes';
import { targetsReachedByChange } from '../../targets/revision-impact';
import { digestAt } from './observe';
import type { Site } from './rollout';

/** Revisions at the versions that their approver saw. */
export interface Approval extends Pick<Intent, 'acknowledge'> {
  readonly revisions: readonly Pick<Intent, 'id' | 'version'>[];
  readonly actor: Actor;
}

export interface Admitted {
  readonly sites: readonly Site[];
  /** The ids of the risks that they have now. One that turns up later was not acknowledged. */
  readonly risks: readonly string[];
}

const AT_ONCE = 16;
const MOST_REASONS = 3;

/** Holds each revision to all that an approval of it would need now. */
export async function admit(all: CheckDeps, { revisions, actor, acknowledge }: Approval): Promise<Admitted> {
  const deps = { ...all, checks: all.checks.filter(({ name }) => name !== 'rollout') };
  const [risks, failures] = [new Set<string>(), [] as VerandaError[]];
  const admitOne = async (intent: Intent): Promise<{ site: Site; revision: Revision }> => {
    const revision = await revisionAsSeen(deps, intent, 'Proposed');
    if (revision.stored.foreign)
      throw new VerandaError('invalid', 'bad-request', `${revision.label} is not Veranda's. Approve it by itself.`);
    const checks = await checksOf(deps, revision, actor);
    refuseIfBlocked(revision, 'approved', checks);
    const own = checks.flatMap((check) => check.risks ?? []);
    acknowledged(revision, intent, own);
    for (const { id } of own) risks.add(id);
    return { revision, site: await siteOf(deps, revision) };
  };
  const admitted = await new PQueue({ concurrency: AT_ONCE }).addAll(
    revisions.map(
      (it) => () =>
        admitOne({ ...it, actor, acknowledge }).catch((error: unknown) => {
          if (!(error instanceof VerandaError)) throw error;
          failures.push(error);
          return [];
        }),
    ),
  );
  const [first, second] = failures;
  if (first && !second) throw first;
  if (first) {
    const reasons = failures.slice(0, MOST_REASONS).map(messageOf).join(' ');
    const message = `${countOf(failures.length, 'revision')} cannot be approved. ${reasons}`;
    const open = failures.flatMap(({ details }) => (details.risks ?? []) as RevisionRisk[]);
    const risks = [...new Map(open.map((risk) => [risk.id, risk])).values()];
    throw new VerandaError(first.kind, first.code, message, { ...first.details, ...(risks.length > 0 && { risks }) });
  }
  refuseRivals(admitted.flat());
  return { sites: admitted.flat().map(({ site }) => site), risks: [...risks] };
}

/** A kpt package goes by its own name, and a change of the package `.` by the targets that it reaches. */
export async function describeSite(
  deps: TargetDeps,
  revision: Revision,
): Promise<{ name: string; places: Placement[] }> {
  const { stored, repository, isPlain, label, folder } = revision;
  const { name: home } = repository.settings;
  if (!isPlain)
    return { name: stored.package === '.' ? home : `${home}/${stored.package}`, places: [placeInPath(folder)] };
  const targets = await targetsReachedByChange(deps, revision);
  const [first, ...others] = new Set(targets.map(({ path }) => path || '.'));
  return {
    name: first ? `${home}/${first}${others.length > 0 ? ` (with ${someOf(others, 1)})` : ''}` : label,
    places: targets.map((target) => placementOf(target)),
  };
}

async function siteOf(deps: TargetDeps, revision: Revision): Promise<Site> {
  const { name } = await describeSite(deps, revision);
  const site = { id: revision.id, version: revision.stored.version, name, progress: 'waiting' } as const;
  if (!revision.isPlain) return site;
  const { before, own } = await revision.surroundings();
  const paths = differingPaths(before, own);
  return { ...site, change: { paths, digest: digestAt(own, paths), earlier: digestAt(before, paths) } };
}

/** Publishing the first would make the second stale. */
function refuseRivals(admitted: readonly { site: Site; revision: Revision }[]): void {
  const owners = new Map<string, Revision>();
  for (const { site, revision } of admitted) {
    for (const path of site.change?.paths ?? [revision.folder]) {
      const key = `${revision.repository.settings.name} ${path}`;
      const rival = owners.get(key);
      if (rival) {
        const clash = rival.id === revision.id ? 'is named twice' : `and ${rival.label} both change ${path || '.'}`;
        throw new VerandaError('invalid', 'bad-request', `${revision.label} ${clash}. Leave one of them out.`);
      }
      owners.set(key, revision);
    }
  }
}
