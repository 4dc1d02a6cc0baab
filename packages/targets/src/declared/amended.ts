import {
  cloneValue,
  editDocument,
  getField,
  joinPaths,
  listAt,
  mapAt,
  stringifyYaml,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { readKustomization, remembering, type Tree } from '@veranda/kustomize';
import { deployableBuild } from '../kinds/kustomize';
import type { RepositoryLayout } from '../layout/layout';
import type { Made } from '../output/output';
import type { TargetIndex } from '../target-index';

// Flux and Argo CD both write their options into the folder's own kustomization, and then build that.

/** `listed` stands in for a kustomization that the folder lacks. */
export async function buildAmended(
  { builder, setting }: TargetIndex,
  { tree, kustomizations }: RepositoryLayout,
  folder: string,
  amend: (kustomization: ValueMap) => void,
  { listed, readsAnyFolder }: { listed?: readonly string[]; readsAnyFolder?: boolean } = {},
): Promise<Made> {
  const written = kustomizations.has(folder) || !listed ? await readKustomization(tree, folder) : undefined;
  const value = cloneValue(written?.value ?? { resources: [...(listed ?? [])] });
  amend(value);
  // Its lines stay where they are, for messages.
  const content = written
    ? '\n'.repeat(written.part.line - 1) + editDocument(written.part.document, value).text
    : stringifyYaml(value);
  const file = written?.file ?? joinPaths(folder, 'kustomization.yaml');
  const lookup = async (path: string): ReturnType<Tree> => (path === file ? { content, mode: 'regular' } : tree(path));
  const { text, again, remotes, releases } = await builder.kustomize.build(remembering(lookup, tree.pathsIn), folder, {
    ...setting.fetching,
    readsAnyFolder,
  });
  const deployable = (built: string): Promise<string> => builder.compute(deployableBuild, built);
  return { text: await deployable(text), again: again && (await deployable(again)), remotes, releases };
}

export function appendTo(kustomization: ValueMap, field: string, entries: readonly Value[]): void {
  if (entries.length > 0) kustomization[field] = [...listAt(kustomization, field), ...entries];
}

/** Changes the entry of a list that has the same name, or adds one. */
export function setNamed(kustomization: ValueMap, field: string, entry: ValueMap): void {
  const entries = listAt(kustomization, field);
  const at = entries.findIndex((other) => getField(other, 'name') === entry.name);
  kustomization[field] = at < 0 ? [...entries, entry] : entries.with(at, entry);
}

/** A new name leaves the tag of an earlier entry, and a new tag or digest its name. */
export function setImage(kustomization: ValueMap, image: ValueMap): void {
  const { newTag, digest, ...rest } =
    mapAt(listAt(kustomization, 'images').find((it) => getField(it, 'name') === image.name)) ?? {};
  const version = image.newTag || image.digest ? {} : { ...(newTag && { newTag }), ...(digest && { digest }) };
  setNamed(kustomization, 'images', { ...rest, ...version, ...image });
}

/** `[name=]image[:tag][@digest]`, as an entry of `images`. */
export function imageEntry(text: string): ValueMap {
  const [, name, image = '', newTag, digest] = /^(?:([^=]*)=)?(.*?)(?::([^:/@]*))?(?:@(.*))?$/s.exec(text) ?? [];
  return {
    name: name ?? image,
    ...(name && image !== name && image !== '*' && { newName: image }),
    ...(newTag && newTag !== '*' && { newTag }),
    ...(digest && digest !== '*' && { digest }),
  };
}

/** The components that an object adds, from its folder. */
export function componentsOf(options: Value | undefined, layout: RepositoryLayout, folder: string): string[] {
  const mayBeMissing = getField(options, 'ignoreMissingComponents') === true;
  return listAt(options, 'components')
    .map(String)
    .filter((path) => !mayBeMissing || layout.has(joinPaths(folder, path)));
}

/** Changes each of both renders. */
export async function withEach(made: Made, change: (text: string) => Promise<string>): Promise<Made> {
  return { ...made, text: await change(made.text), again: made.again && (await change(made.again)) };
}
