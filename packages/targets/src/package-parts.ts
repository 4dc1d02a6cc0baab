import {
  baseNameOf,
  CHART_FILE,
  computeHere,
  type Files,
  groupBy,
  identityKey,
  identityOf,
  parseYaml,
} from '@veranda/krm';
import { filesOutsideKustomize, type Overlay, overlaysOf } from '@veranda/kustomize';
import { deployableOutput } from '@veranda/render';
import { snapshotOf } from '@veranda/store';
import { chartsDeployedIn } from './kinds/chart';
import { RepositoryLayout } from './layout/layout';

/**
 * The folders that can be deployed. The root comes first if it has no kustomization and yet holds resources that no
 * kustomization builds: a GitOps tool that is pointed there applies them too.
 */
export async function deployableFolders(files: Files): Promise<Overlay[]> {
  const overlays = [
    ...(await overlaysOf(files)),
    ...(await chartsOf(files)).map((folder) => ({ folder, required: true })),
  ];
  if (overlays.length === 0 || overlays.some(({ folder }) => folder === '')) return overlays;
  const hasOwn = deployableOutput(await filesOutsideKustomize(files)).text !== '';
  return hasOwn ? [{ folder: '', required: true }, ...overlays] : overlays;
}

/** The charts of a package that are deployed by themselves. */
export async function chartsOf(files: Files): Promise<string[]> {
  if (![...files.keys()].some((path) => baseNameOf(path) === CHART_FILE)) return [];
  return chartsDeployedIn(await RepositoryLayout.of(snapshotOf(files), computeHere));
}

/** The folders that build a resource which another of them builds too. */
export function overlapping(builds: readonly { readonly folder: string; readonly text: string }[]): string[] {
  const resources = builds.flatMap(({ folder, text }) =>
    parseYaml(text).parts.flatMap(({ document: { value } }) =>
      value ? { folder, key: identityKey(identityOf(value)) } : [],
    ),
  );
  const makers = [...groupBy(resources, ({ key }) => key).values()].map((same) => same.map(({ folder }) => folder));
  return [...new Set(makers.filter((folders) => new Set(folders).size > 1).flat())];
}
