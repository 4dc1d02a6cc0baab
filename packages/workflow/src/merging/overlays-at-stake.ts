import { computeHere, type Files, KPTFILE, remembered, sameFile } from '@veranda/krm';
import { overlaysOf } from '@veranda/kustomize';
import { snapshotOf } from '@veranda/store';
import { RepositoryLayout } from '@veranda/targets';
import type { OpenMerge } from './merge-record';

/** An overlay that a merge is held against. */
export interface OverlayAtStake {
  readonly overlay: string;
  /** As much of a version as has to do with it. */
  within(files: Files): Files;
  /** Whether `within` leaves no other overlay. */
  readonly isAlone: boolean;
}

const layoutOf = remembered((files: Files) => RepositoryLayout.of(snapshotOf(files), computeHere));

/** All that a kpt package deploys. The package `.` may hold a whole fleet, so there it is those that both sides reach. */
export async function overlaysAtStake({ sources }: OpenMerge, files: Files): Promise<OverlayAtStake[]> {
  const overlays = (await overlaysOf(files)).filter(({ required }) => required).map(({ folder }) => folder);
  if (files.has(KPTFILE))
    return overlays.map((overlay) => ({ overlay, within: (all) => all, isAlone: overlays.length === 1 }));
  const layouts = await Promise.all([files, sources.base, sources.upstream, sources.local].map(layoutOf));
  return overlays.flatMap((overlay): OverlayAtStake[] => {
    const paths = [...new Set(layouts.flatMap((layout) => inputsAt(layout, overlay)))].sort();
    const isReachedBy = (side: Files): boolean =>
      paths.some((path) => !sameFile(sources.base.get(path), side.get(path)));
    const within = (all: Files): Files =>
      new Map(paths.flatMap((path) => [all.get(path) ?? []].flat().map((file) => [path, file] as const)));
    return isReachedBy(sources.local) && isReachedBy(sources.upstream) ? [{ overlay, within, isAlone: true }] : [];
  });
}

/** Without a kustomization, a folder deploys its files. */
function inputsAt(layout: RepositoryLayout, folder: string): readonly string[] {
  return layout.kustomizations.has(folder) ? layout.inputsOf(folder) : layout.below(folder);
}

/** In place of a function's name, for a value that a build overrides. Of several overlays, it says which. */
export function builderOf(overlay: string): string {
  return overlay === '' ? 'kustomize' : `kustomize in ${overlay}`;
}
