import { type Files, groupBy, identityKey, identityOf, parseYaml } from '@veranda/krm';
import { filesOutsideKustomize, type Overlay, overlaysOf } from '@veranda/kustomize';
import { deployableOutput } from '@veranda/render';

/**
 * The folders that can be deployed. The root comes first if it has no kustomization and yet holds resources that no
 * kustomization builds: a GitOps tool that is pointed there applies them too.
 */
export async function deployableFolders(files: Files): Promise<Overlay[]> {
  const overlays = await overlaysOf(files);
  if (overlays.length === 0 || overlays.some(({ folder }) => folder === '')) return overlays;
  const hasOwn = deployableOutput(await filesOutsideKustomize(files)).text !== '';
  return hasOwn ? [{ folder: '', required: true }, ...overlays] : overlays;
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
