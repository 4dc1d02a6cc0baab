import { CHART_FILE, isMap, joinPaths, stringAt, textOf, type ValueMap } from '@veranda/krm';
import { loadFiles } from '@veranda/store';
import { componentsOf } from '../declared/amended';
import { pathInSource } from '../declared/places';
import type { RepositoryLayout } from '../layout/layout';
import { checkedValuesIn, mergeValues } from '../values/values';
import { isJsonnet, manifestsIn } from './directory';
import { filesNamed, helmFilesOf } from './helm-source';
import { withMergePatch } from './merge-patch';
import type { Application } from './source';

export const TOOLS = ['plugin', 'helm', 'kustomize', 'directory'] as const;

/** A source with the overrides that its folder holds, and what builds it. */
export interface Resolved {
  readonly source: ValueMap;
  readonly tool: (typeof TOOLS)[number];
}

export async function resolveSource(
  layout: RepositoryLayout,
  written: ValueMap,
  application: Application,
): Promise<Resolved> {
  const path = pathInSource(stringAt(written, 'path'));
  const overrides = overridesIn(path, application);
  const files = await loadFiles(layout.snapshot, overrides);
  // Argo CD keeps a field that such a file sets to null.
  const patched = overrides.reduce(
    (merged, file) => mergeValues(merged, withMergePatch({}, checkedValuesIn(file, textOf(files.get(file)) ?? ''))),
    written,
  );
  // A file of overrides cannot lead to another folder.
  const source: ValueMap = { ...patched, path: written.path ?? '' };
  const found = layout.snapshot.has(joinPaths(path, CHART_FILE))
    ? 'helm'
    : layout.kustomizations.has(path)
      ? 'kustomize'
      : 'directory';
  return { source, tool: TOOLS.find((tool) => isMap(source[tool])) ?? found };
}

/** Some of these may not exist. */
export async function inputsOfSource(
  layout: RepositoryLayout,
  written: ValueMap,
  application: Application,
): Promise<string[]> {
  const path = pathInSource(stringAt(written, 'path'));
  const { source, tool } = await resolveSource(layout, written, application);
  const byTool = {
    plugin: () => layout.below(path),
    helm: () => [
      ...helmFilesOf(source, application)
        .toReversed()
        .flatMap((file) => filesNamed(layout, path, file)),
      ...layout.inputsOfChart(path),
    ],
    kustomize: () =>
      layout.inputsOf(path, ...componentsOf(source.kustomize, layout, path).map((it) => joinPaths(path, it))),
    // What Jsonnet imports is not known.
    directory: () =>
      manifestsIn(layout, path, source.directory).some(isJsonnet)
        ? layout.below(path)
        : manifestsIn(layout, path, source.directory).flatMap((it) => layout.followed(it)),
  };
  return [...byTool[tool](), ...overridesIn(path, application)];
}

/** What a source takes from the one that is known as `ref`, whose files `layout` has. */
export function filesLentTo(
  layout: RepositoryLayout,
  written: ValueMap,
  application: Application,
  ref: string,
): string[] {
  return helmFilesOf(written, application).flatMap((file) =>
    file.startsWith(`$${ref}/`) ? filesNamed(layout, '', file.slice(ref.length + 1)) : [],
  );
}

function overridesIn(path: string, { name }: Application): string[] {
  return ['.argocd-source.yaml', `.argocd-source-${name}.yaml`].map((file) => joinPaths(path, file));
}
