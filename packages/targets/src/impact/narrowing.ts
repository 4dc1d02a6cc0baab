// Learning what a hundred ApplicationSets declare takes seconds of kustomize, and a change mostly concerns one of them.
// A command has no cache to lean on, so it builds the folders that hold them with the others left out.

import {
  type Files,
  filesFromTexts,
  identityOf,
  joinPaths,
  listAt,
  parseYaml,
  printYaml,
  stringAt,
  stringifyYaml,
  textsOf,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { isAddress } from '@veranda/kustomize';
import { builtResources } from '@veranda/render';
import { loadFiles } from '@veranda/store';
import { findDeclared } from '../declared/find-declared';
import type { RepositoryLayout } from '../layout/layout';
import type { Target } from '../target';
import type { TargetIndex } from '../target-index';
import { valuesIn } from '../values/values';
import { type Concern, concernOf, nameOf, SET_KIND } from './concern';
import { type Reach, reachOf } from './impact';

/** Fewer cost less to build than to leave out. */
const WORTH_NARROWING = 10;
/** What can rename a resource, or make one. */
const RENAMES = /name(Prefix|Suffix|Change)|\/metadata(\/name)?(?![\w/])|(^|[{,] *)["']?(generators|transformers)\b/im;

/** The same as `reachOf`, for two states of which nothing has been built. */
export async function reachOfUnbuilt(before: TargetIndex, after: TargetIndex): Promise<Reach[]> {
  const { layout } = after;
  const declares = (path: string): boolean => layout.factsOf(path).declares;
  const inputs = new Set(after.folders.flatMap((target) => (target.inputs.some(declares) ? target.inputs : [])));
  if ([...inputs].filter(declares).length < WORTH_NARROWING) return reachOf(before, after);

  const texts = new Map(Object.entries(textsOf(await loadFiles(layout.snapshot, inputs))));
  const concern = concernOf(before, after, texts);
  if (!concern) return reachOf(before, after);

  const edits = withoutDropped(layout, texts, concern);
  const isWanted = (root: Target): boolean => root.inputs.some((path) => concern.files.has(path));
  const roots = new Map(after.folders.map(({ name, inputs }) => [name, inputs]));
  const leftOutOf = (root: Target): ValueMap[] =>
    (roots.get(root.name) ?? []).flatMap((path) => concern.dropped.get(path) ?? []);
  const narrowed = [await before.with(edits), await after.with(edits)] as const;
  const declared = await Promise.all([
    findDeclared(narrowed[0], { isWanted, leftOutOf }),
    findDeclared(narrowed[1], { isWanted, leftOutOf }),
  ]);
  // Something may need a set that was left out, as a replacement needs its source.
  const isSound = declared.every(({ unread }) => ![...unread.values()].includes('failed'));
  return reachOf(before, after, isSound ? declared : undefined);
}

/** Takes the sets out of the kustomizations that list them, and with them the folders that hold nothing else. */
function withoutDropped(
  layout: RepositoryLayout,
  texts: ReadonlyMap<string, string>,
  { whole, dropped }: Concern,
): Files {
  const names = new Set([...dropped.values()].flat().map(nameOf));
  const nodes = [...layout.kustomizations.values()].filter(
    ({ files: [own = ''] }) => texts.has(own) && !whole.has(own),
  );
  const gone = new Set(dropped.keys());
  for (let size = 0; size < gone.size; ) {
    size = gone.size;
    for (const { folder, resources } of nodes)
      if (resources.length > 0 && resources.every((path) => gone.has(path))) gone.add(folder);
  }
  const edits = nodes.flatMap(({ folder, files: [own = ''], resources, untargeted }): [string, string][] => {
    // A patch that has no target must find its resource.
    const patches = untargeted
      .filter((path) => texts.has(path) && !whole.has(path))
      .map((path): [string, string] => {
        const yaml = parseYaml(texts.get(path) ?? '');
        const isGone = (value: Value | undefined): boolean =>
          identityOf(value).kind === SET_KIND && names.has(identityOf(value).name);
        return [
          path,
          printYaml(
            yaml.parts.filter(({ document }) => !isGone(document.value)),
            yaml,
          ),
        ];
      });
    const emptied = patches.filter(([, text]) => builtResources(text).length === 0).map(([path]) => path);
    const text = texts.get(own) ?? '';
    const hasTargets = text.includes(SET_KIND) && keepsNames(layout, texts, folder);
    if (gone.has(folder) || !(hasTargets || emptied.length > 0 || resources.some((path) => gone.has(path))))
      return patches;
    const stays = (entry: Value): boolean => {
      const path = joinPaths(folder, stringAt(entry) ?? stringAt(entry, 'path') ?? '\0');
      // Kustomize loads even a patch that meets nothing. The name of a target is a pattern.
      const name = stringAt(entry, 'target', 'kind') === SET_KIND ? (stringAt(entry, 'target', 'name') ?? '') : '';
      const meetsNothing = hasTargets && /^[\w-]+$/.test(name) && names.has(name);
      return !gone.has(path) && !emptied.includes(path) && !meetsNothing;
    };
    const fields = Object.entries(valuesIn(text)).map(([key, value]) => [
      key,
      /^(resources|bases|patches\w*)$/.test(key) ? listAt(value).filter(stays) : value,
    ]);
    return [...patches, [own, stringifyYaml(Object.fromEntries(fields))]];
  });
  return filesFromTexts(Object.fromEntries(edits));
}

/** Whether all that a folder's patches can meet has the name that a file in hand gives it. */
function keepsNames(layout: RepositoryLayout, texts: ReadonlyMap<string, string>, folder: string): boolean {
  // A component's patches also meet the resources of whatever uses it.
  if (layout.kustomizations.get(folder)?.isComponent) return false;
  return layout
    .closureOf(folder)
    .every(
      ({ files, resources, charts }) =>
        charts.length === 0 &&
        (layout.factsOf(files[0] ?? '').named?.references ?? []).every(({ location }) => !isAddress(location)) &&
        files.every((path) => resources.includes(path) || !RENAMES.test(texts.get(path) ?? '')),
    );
}
