import {
  type Files,
  isInside,
  joinPaths,
  KPTFILE,
  relativeTo,
  sameFile,
  sameFiles,
  sameValue,
  textOf,
  VerandaError,
} from '@veranda/krm';
import { loadFiles, pathsWithin } from '@veranda/store';
import type { Target } from '@veranda/targets';
import { filesBefore, lockIn, readContent, trailOf } from '../catalog/content';
import type { Revision } from '../catalog/revision';
import { maskFiles, secretsWith } from '../catalog/revision-secrets';
import { kptfileOf } from '../files/ownership';
import { withKptfile } from '../files/package-files';
import { plainFiles } from '../files/plain-files';
import { type DraftContent, withMerge } from '../merging/conflicts';
import { comparisonOf } from '../revisions/compare/compare';
import { mergePeers } from '../revisions/merges/peer-merge';
import { indexOfRevision } from '../targets/indexes';
import { badEdit } from './kinds/kind';
import type { EditDeps } from './plan';
import { targetsReachedFrom } from './promotion/reached-targets';
import type { DraftChange } from './request';

/** What a draft changes, with stand-ins for its secret values, since a merge's record keeps all three sides. */
export interface CopiedChange {
  readonly draft: Revision;
  readonly version: string;
  readonly before: Files;
  readonly after: Files;
  /** In the package `.`: the overlay that it changes, from whose folder the paths count. */
  readonly overlay: Target | undefined;
}

export async function readChange(deps: EditDeps, { revision, version }: DraftChange): Promise<CopiedChange> {
  const asked = await deps.catalog.revision(revision, version);
  await deps.reader.check(asked);
  const { label, stored } = asked;
  if (stored.isUntrusted || stored.onBranch)
    throw badEdit(`${label} is no draft of this repository, so its change cannot be applied.`);
  const history = await asked.history();
  const at = history.findIndex((entry) => entry.version === version);
  if (version !== stored.version && (at < 0 || history.slice(0, at).some(({ caughtUp }) => caughtUp)))
    throw new VerandaError(
      'conflict',
      'stale-version',
      `${label} is no longer the change that was chosen. Apply it anew.`,
    );
  const overlay = asked.isPlain ? await overlayOf(deps, asked) : undefined;
  const draft = overlay
    ? asked.including(
        pathsWithin(
          overlay.inputs.filter((it) => isInside(it, overlay.path)),
          asked.folder,
        ),
      )
    : asked;
  const [began, { files, merges }] = [
    draft.isPublished ? await filesBefore(draft) : (await draft.baseline()).began,
    await readContent(draft, version),
  ];
  if (!began) throw badEdit(`${label} is a new package, and no change to one. Clone it instead.`);
  if (merges.length > 0) throw badEdit(`${label} has open conflicts. Resolve them first.`);
  const before = plainFiles(began);
  if (JSON.stringify(lockIn(before)) !== JSON.stringify(lockIn(files)))
    throw badEdit(`${label} is an upgrade. Roll out its upstream instead.`);
  const after = withStatusOf(before, files);
  if (sameFiles(before, after)) throw badEdit(`${label} changes nothing yet. Save an edit in it first.`);

  const secrets = await secretsWith(deps.compute, draft, before, after);
  const comparison = await deps.compute(comparisonOf, undefined, before, after, secrets);
  const [maskedBefore, maskedAfter] = [
    await deps.compute(maskFiles, secrets, before),
    await deps.compute(maskFiles, secrets, after),
  ];
  const isSecret = ({ path }: { path: string }): boolean => {
    const isHidden = !sameFile(after.get(path), maskedAfter.get(path)) && textOf(after.get(path)) === undefined;
    return isHidden || [before, after].some((side) => textOf(side.get(path))?.includes('ENC['));
  };
  const secret =
    comparison.changes.find((change) => change.secret)?.file ??
    comparison.files.find(isSecret)?.path ??
    newStandIn(maskedBefore, maskedAfter);
  if (secret)
    throw badEdit(
      `${label} changes a secret value in ${secret}, and no secret is copied to other packages. Make that change in a draft of its own.`,
    );
  const folder = overlay ? relativeTo(overlay.path, draft.folder) : '';
  const within = (side: Files): Files =>
    new Map([...side].flatMap(([path, file]) => (isInside(path, folder) ? [[relativeTo(path, folder), file]] : [])));
  return { draft, version, overlay, before: within(maskedBefore), after: within(maskedAfter) };
}

/** How each begins. */
export const STAND_IN = '‹secret';

/** A comment may hold a copy of a secret too. */
export function newStandIn(before: Files, after: Files): string | undefined {
  const count = (files: Files, path: string): number => (textOf(files.get(path)) ?? '').split(STAND_IN).length;
  return [...after.keys()].find((path) => count(after, path) > count(before, path));
}

/** A condition was set for the content of its own package. */
export function withStatusOf(before: Files, after: Files): Files {
  if (!after.has(KPTFILE)) return after;
  const status = JSON.parse(JSON.stringify(kptfileOf(before).status ?? null));
  return withKptfile(after, (kptfile) => {
    if (status === null) delete kptfile.status;
    else if (!sameValue(kptfile.status, status)) kptfile.status = status;
  });
}

async function overlayOf(deps: EditDeps, draft: Revision): Promise<Target> {
  const paths = ((await draft.paths()) ?? []).map((path) => joinPaths(draft.folder, path));
  const holders = (await (await indexOfRevision(deps, draft)).all()).filter(
    ({ path, inputs }) => path !== draft.folder && inputs.length > 0 && paths.every((it) => isInside(it, path)),
  );
  const [overlay] = holders.sort((a, b) => b.path.length - a.path.length);
  if (overlay && paths.length > 0) return overlay;
  throw badEdit(
    `${draft.label} must change the folder of one target, and nothing else, to be applied to other targets.`,
  );
}

/** The paths of a target's own files, from its package, with those that a change would add. */
export function pathsFor(change: CopiedChange, base: Revision, { path, inputs }: Target): string[] {
  const placed = [...change.before.keys(), ...change.after.keys()].map((it) => joinPaths(path, it));
  return pathsWithin([...placed, ...inputs.filter((it) => isInside(it, path))], base.folder);
}

/** Merges the change into a package, or into one folder of the package `.`. */
export async function mergeChange(
  deps: EditDeps,
  change: CopiedChange,
  base: Revision,
  target?: Target,
): Promise<DraftContent & { local: Files }> {
  const folder = target ? relativeTo(target.path, base.folder) : '';
  const placed = (side: Files): Files => new Map([...side].map(([path, file]) => [joinPaths(folder, path), file]));
  const local = target
    ? await loadFiles((await base.surroundings()).own, pathsFor(change, base, target), base.folder)
    : plainFiles(await base.files());
  const { draft, overlay: home } = change;
  const peers = {
    kind: 'bulk-edit',
    sources: { base: placed(change.before), upstream: placed(change.after), local },
    labels: { base: `Before ${draft.label}`, upstream: draft.label, local: target?.name ?? base.label },
    trails: { upstream: { revision: draft.id, version: change.version }, local: trailOf(base) },
  } as const;
  const { merge, files } = await mergePeers(deps, base, peers, targetsReachedFrom(draft, home));
  return { ...(await withMerge(deps, files, [], merge)), local };
}
