import { folderOf, isAtOrInside, isInside, mapAt, stringAt, type ValueMap } from '@veranda/krm';
import { argoSource } from './argo/source';
import { inputsOfSource } from './argo/source-inputs';
import { ownPlace, pathInSource } from './declared/places';
import { AS_WRITTEN } from './declared/unmatched-patches';
import { buildAsFlux, changesOutput, type FindValues, inputsOfKustomization, variablesOf } from './flux/kustomization';
import { withoutIgnored } from './flux/source-ignore';
import type { SourceUse } from './live-inputs';
import type { TargetIndex } from './target-index';

export interface LiveOutput {
  readonly text: string;
  /** The variables that stay as they are written. */
  readonly unknown: readonly string[];
}

/** Whether an object in a cluster has settings that change what a folder builds, and applies it to that same cluster. */
export function amendsFolder(use: SourceUse): boolean {
  if (use.by === 'flux-kustomization') return !use.spec.kubeConfig && changesOutput(use.spec);
  return (
    use.by === 'argo-cd' && isForOwnCluster(use.spec) && Object.keys(mapAt(use.source, 'kustomize') ?? {}).length > 0
  );
}

/** Where Argo CD puts the resources that name no namespace, if it applies them to its own cluster. */
export function namespaceInUse(use: SourceUse): string | undefined {
  return use.by === 'argo-cd' && isForOwnCluster(use.spec) ? stringAt(use.spec, 'destination', 'namespace') : undefined;
}

function isForOwnCluster({ destination }: ValueMap): boolean {
  return (
    stringAt(destination, 'name') === 'in-cluster' ||
    /^https:\/\/kubernetes\.default\.svc\/?$/.test(stringAt(destination, 'server') ?? '')
  );
}

/** What such an object applies of a folder. Undefined if it reads nothing there. */
export async function outputInUse(
  index: TargetIndex,
  use: SourceUse,
  folder: string,
  find: FindValues,
): Promise<LiveOutput | undefined> {
  const whole = { layout: index.layout, originOf: (path: string) => path };
  if (use.by === 'argo-cd') {
    const application = {
      name: use.name,
      namespace: namespaceInUse(use) ?? '',
      project: stringAt(use.spec, 'project') ?? '',
      places: new Map(),
    };
    const recipe = await argoSource(index, use.source, ownPlace(whole), application);
    if (recipe.path !== folder) return undefined;
    await index.setting.checkInputs?.(
      await inputsOfSource(index.layout, use.source, application),
      index.layout.snapshot,
    );
    return { text: (await recipe.make(AS_WRITTEN)).text, unknown: [] };
  }
  if (use.by !== 'flux-kustomization') return undefined;
  const { layout } = await withoutIgnored(whole, use.ignore, index.builder.compute);
  const inputs = inputsOfKustomization(layout, use.spec);
  const path = pathInSource(stringAt(use.spec, 'path'));
  // A path below the folder is one of its overlays.
  if (isInside(path, folder) && path !== folder) return undefined;
  if (!inputs.some((it) => isAtOrInside(folderOf(it), folder))) return undefined;
  await index.setting.checkInputs?.(inputs, layout.snapshot);
  return buildAsFlux(index, layout, use.spec, variablesOf(use.spec, find).variables, AS_WRITTEN, folder);
}
