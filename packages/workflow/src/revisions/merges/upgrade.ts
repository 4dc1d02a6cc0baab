import { type Files, KPTFILE, sameFile, type UpdateStrategy, VerandaError } from '@veranda/krm';
import { type Change, mergeWithStrategy, type Notice, type Sides } from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import type { GitLock, PackageSource } from '@veranda/store';
import { readContent, requireUpstream, trailOf } from '../../catalog/content';
import { type Intent, revisionAsSeen } from '../../catalog/intent';
import {
  type FetchDeps,
  fetchableLock,
  fetchLocked,
  isAdrift,
  lockedAmong,
  upstreamRevisions,
} from '../../catalog/lineage';
import type { Revision } from '../../catalog/revision';
import { withLock } from '../../files/package-files';
import { followPins } from '../../files/pinned-bases';
import { plainFiles } from '../../files/plain-files';
import { checkPortable } from '../../files/portable-files';
import { beginMerge } from '../../merging/begin-merge';
import { withMerge } from '../../merging/conflicts';
import { findOverwrites } from '../../merging/find-overwrites';
import { type SchemaDeps, withClusterMergeKeys } from '../../merging/merge-keys';
import { type MergeOutline, newMerge, type OpenMerge, type Trail } from '../../merging/merge-record';
import { mergeUndecided } from '../../merging/open-merge';
import { runMutators } from '../../merging/pipeline-run';
import { asClones, isolateHandEdits } from '../../merging/upgrade-sources';
import { type SaveDeps, saveContent } from '../saving/save-content';
import { type MergeDeps, mergeTools } from './merge-deps';

export interface UpgradeTarget {
  /** The id of a registered revision. */
  readonly to?: string;
  /** Or a tag, branch or commit of the locked upstream. */
  readonly ref?: string;
  readonly strategy?: UpdateStrategy;
}

export interface UpgradePlan {
  readonly strategy: UpdateStrategy;
  readonly lock: GitLock;
  /** Merged and locked, not yet rendered. */
  readonly files: Files;
  readonly merge: OpenMerge;
  readonly discarded: readonly Change[];
  readonly refusal: string | undefined;
}

interface UpstreamSide {
  readonly files: Files;
  readonly lock: GitLock;
  readonly label: string;
  readonly trail: Trail;
}

const NO_BASE: Notice = {
  file: KPTFILE,
  resource: null,
  path: ['upstreamLock'],
  message:
    'The lock names no commit, so it is unknown what this was cloned from. Each value that differs is a conflict, and what upstream has removed since is kept.',
};

/** Works out an upgrade without writing anything. `prepare` may give all three sides what is no edit of any. */
export async function planUpgrade(
  deps: MergeDeps,
  local: Revision,
  target: UpgradeTarget,
  prepare: (sides: Sides<Files>) => Sides<Files> | Promise<Sides<Files>> = (sides) => sides,
): Promise<UpgradePlan> {
  const content = await readContent(local);
  if (content.merges.length > 0) {
    throw new VerandaError(
      'conflict',
      'open-conflicts',
      `${local.label} has open conflicts. Resolve them before upgrading it.`,
    );
  }
  const [base, upstream] = await Promise.all([lockedUpstream(deps, local), targetUpstream(deps, local, target)]);
  await deps.turns.giveWay();
  const fetched = await followPins({ base, upstream, local: content.files });
  const { compute, render } = deps;
  const raw = await prepare(await compute(asClones, withKptfiles(fetched), local.repository.settings.deployment));
  const { sources, settled, ...isolated } = await compute(isolateHandEdits, render, raw);
  const notices = [...(local.upstreamLock && !base ? [NO_BASE] : []), ...isolated.notices];
  const strategy = target.strategy ?? local.kptfile.upstream?.updateStrategy ?? 'resource-merge';
  const about = {
    kind: 'upgrade',
    labels: { base: base?.label ?? 'No earlier upstream', upstream: upstream.label, local: local.label },
    trails: { upstream: upstream.trail, local: trailOf(local) },
  } as const;
  const { lock } = upstream;
  // What the package has already is no fault of the upgrade, and a merge brings only what upstream changed.
  const present = strategy === 'resource-merge' ? [content.files, fetched.base] : [content.files];
  const arriving = [...upstream.files].filter(
    ([path, file]) => !present.some((side) => sameFile(side.get(path), file)),
  );
  checkPortable(new Map(arriving), { from: lock.repo, to: local.repository.settings.url });

  if (strategy === 'resource-merge') {
    const outline = { ...about, sources: await withClusterMergeKeys(deps, sources), settled, notices };
    const begun = await compute(beginMerge, mergeTools(deps, local), outline, lock);
    return { strategy, lock, ...begun, discarded: [], refusal: undefined };
  }
  const outline = { ...about, sources, notices };
  const replaced = await compute(replaceWithUpstream, render, strategy, outline, { raw, own: content.files, lock });
  return { strategy, lock, ...replaced };
}

/** An upgrade by a strategy that merges nothing. `raw` are the sides as they came, and `own` the package as it is. */
export async function replaceWithUpstream(
  render: Renderer,
  strategy: Exclude<UpdateStrategy, 'resource-merge'>,
  outline: MergeOutline,
  { raw, own, lock }: { readonly raw: Sides<Files>; readonly own: Files; readonly lock: GitLock },
): Promise<Omit<UpgradePlan, 'strategy' | 'lock'>> {
  const { sources } = outline;
  // Hand edits decide what is lost or refused, but the files come from the upstream as it was published.
  const { files: outcome, discarded, refusal } = mergeWithStrategy(strategy, sources);
  const { files } = mergeWithStrategy(strategy === 'fast-forward' ? 'force-delete-replace' : strategy, raw);
  const locked = withLock(files, lock);
  const unopposed = newMerge(outline);
  // The files that only this site has stay, and meet upstream's pipeline.
  const { overwrites } =
    strategy === 'copy-merge' ? await findOverwrites(render, unopposed, await runMutators(render, locked)) : unopposed;
  const merge = {
    ...unopposed,
    sources: { base: own, upstream: refusal ? own : outcome, local: own },
    overwrites: overwrites.filter(({ subject }) => !sources.upstream.has(subject.file)),
  };
  return { files: locked, merge, discarded, refusal };
}

/** What an upgrade makes of some files if nobody decides anything, rendered. */
export async function upgradedFiles(
  deps: SaveDeps & SchemaDeps,
  local: Files,
  from: GitLock,
  to: GitLock,
): Promise<Files> {
  const [base, upstream] = await Promise.all([fetchUpstream(deps, from), fetchUpstream(deps, to)]);
  const { compute, render } = deps;
  const raw = await compute(asClones, withKptfiles(await followPins({ base, upstream, local })), true);
  const { sources } = await compute(isolateHandEdits, render, raw);
  const { files } = await compute(mergeUndecided, await withClusterMergeKeys(deps, sources));
  return (await render(files)).files;
}

export function refuseIfRefused(plan: UpgradePlan): UpgradePlan {
  if (plan.refusal !== undefined) throw new VerandaError('conflict', 'local-edits', plan.refusal);
  return plan;
}

export async function upgradeDraft(deps: MergeDeps, intent: Intent, target: UpgradeTarget): Promise<Revision> {
  const draft = await revisionAsSeen(deps, intent, 'Draft');
  const { files, merge } = refuseIfRefused(await planUpgrade(deps, draft, target));
  return saveContent(deps, draft, await withMerge(deps, files, [], merge), {
    ...intent,
    message: `Upgrade to ${merge.labels.upstream}`,
  });
}

/** An upstream folder need not have a Kptfile. The one that cloning gave it is then nobody's edit. */
function withKptfiles(sources: Sides<Files>): Sides<Files> {
  const kptfile = sources.local.get(KPTFILE);
  const complete = (files: Files, own = kptfile): Files =>
    files.has(KPTFILE) || !own ? files : new Map(files).set(KPTFILE, own);
  if (sources.upstream.has(KPTFILE)) return sources;
  const base = complete(sources.base);
  return { ...sources, base, upstream: complete(sources.upstream, base.get(KPTFILE)) };
}

async function lockedUpstream(deps: FetchDeps, local: Revision): Promise<UpstreamSide | undefined> {
  const lock = local.upstreamLock && fetchableLock(deps.catalog, local.upstreamLock);
  // The ref as it is now would pass for the base, and everything that upstream did since for an edit of the site's.
  if (!lock || isAdrift(deps.catalog, lock)) return undefined;
  return fetchUpstream(deps, { ...lock, commit: lock.commit || undefined });
}

async function targetUpstream(deps: FetchDeps, local: Revision, { to, ref }: UpgradeTarget): Promise<UpstreamSide> {
  if ((to === undefined) === (ref === undefined)) {
    throw new VerandaError('invalid', 'bad-request', 'Name what to upgrade to with one of `to` and `ref`.');
  }
  if (to === undefined) return fetchUpstream(deps, { ...requireUpstream(deps, local), commit: undefined, ref });
  const revision = await deps.catalog.revision(to);
  if (revision.siblings === local.siblings) {
    throw new VerandaError(
      'invalid',
      'own-upstream',
      `${revision.label} is this package itself. Name a revision of its upstream.`,
    );
  }
  const files = plainFiles(await revision.files());
  await deps.reader.check(revision, files);
  return { files, lock: revision.stored.lock, label: revision.label, trail: trailOf(revision) };
}

async function fetchUpstream(deps: FetchDeps, source: PackageSource): Promise<UpstreamSide> {
  const { files, lock } = await fetchLocked(deps, source);
  const registered = lockedAmong(upstreamRevisions(deps.catalog, lock), lock);
  const isSame = registered?.stored.lock.commit === lock.commit;
  return {
    files: plainFiles(files),
    lock,
    label: isSame ? registered.label : `${lock.ref} at ${lock.commit.slice(0, 7)}`,
    trail: isSame ? trailOf(registered) : { lock },
  };
}
