import { type Compute, listAt, mapAt, stringAt, type ValueMap } from '@veranda/krm';
import { filesLentTo, inputsOfSource } from './argo/source-inputs';
import { ownPlace, pathInSource, type View } from './declared/places';
import { inputsOfChartIn } from './flux/helm-release';
import { inputsOfKustomization } from './flux/kustomization';
import { withoutIgnored } from './flux/source-ignore';
import type { RepositoryLayout } from './layout/layout';

/** All that decides which files an object in a cluster reads from one of its sources. */
export type SourceUse =
  | { readonly by: 'flux-kustomization' | 'flux-chart'; readonly spec: ValueMap; readonly ignore: string | undefined }
  | { readonly by: 'argo-cd'; readonly name: string; readonly spec: ValueMap; readonly source: ValueMap }
  | { readonly by: 'config-sync'; readonly path: string };

/** The files that it reads in one state of that source, by the same rules as for the objects in a repository. */
export async function inputsInUse(layout: RepositoryLayout, use: SourceUse, compute: Compute): Promise<string[]> {
  const paths = await pathsNamed({ layout, originOf: (path) => path }, use, compute);
  return paths.filter((path) => layout.snapshot.has(path));
}

async function pathsNamed(view: View, use: SourceUse, compute: Compute): Promise<string[]> {
  if (use.by === 'argo-cd') return namedByArgo(view, use);
  if (use.by === 'config-sync') return namedByConfigSync(view.layout, pathInSource(use.path));
  const { layout } = await withoutIgnored(view, use.ignore, compute);
  return (use.by === 'flux-chart' ? inputsOfChartIn : inputsOfKustomization)(layout, use.spec);
}

async function namedByArgo(view: View, { name, spec, source }: SourceUse & { by: 'argo-cd' }): Promise<string[]> {
  const ref = stringAt(source, 'ref');
  const application = {
    name,
    namespace: stringAt(spec, 'destination', 'namespace') ?? '',
    project: stringAt(spec, 'project') ?? '',
    places: new Map(ref ? [[ref, ownPlace(view)]] : []),
  };
  const lent = listAt(spec, 'sources').flatMap((other) =>
    ref ? filesLentTo(view.layout, mapAt(other) ?? {}, application, ref) : [],
  );
  return ref && !source.path ? lent : [...(await inputsOfSource(view.layout, source, application)), ...lent];
}

/** It runs kustomize if the folder has a kustomization, and otherwise reads all below it. */
function namedByConfigSync(layout: RepositoryLayout, path: string): string[] {
  if (layout.kustomizations.has(path)) return layout.inputsOf(path);
  return layout.below(path).filter((file) => /\.(ya?ml|json)$/.test(file));
}
