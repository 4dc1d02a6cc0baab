import {
  type Files,
  formatProblem,
  getField,
  isError,
  readPackage,
  relativeTo,
  stringAt,
  stringifyYaml,
  textOf,
  type Value,
  VerandaError,
} from '@veranda/krm';
import { realPath } from '@veranda/kustomize';
import { matchesAnyGlob } from '../declared/globs';
import type { RepositoryLayout } from '../layout/layout';
import type { Made } from '../output/output';
import type { TargetIndex } from '../target-index';

const SKIP_MARKER = '+argocd:skip-file-rendering';

export function isJsonnet(path: string): boolean {
  return path.endsWith('.jsonnet');
}

/** The files that Argo CD reads in a plain folder. */
export function manifestsIn(layout: RepositoryLayout, folder: string, options: Value | undefined): string[] {
  const [include, exclude] = [stringAt(options, 'include'), stringAt(options, 'exclude')];
  return layout.below(folder).filter((path) => {
    const name = relativeTo(path, folder);
    if (!/\.(ya?ml|json|jsonnet)$/.test(name) || (name.includes('/') && getField(options, 'recurse') !== true))
      return false;
    if ((exclude && matchesAnyGlob(name, exclude)) || (include && !matchesAnyGlob(name, include))) return false;
    return isJsonnet(name) || layout.factsOf(path).holdsResources;
  });
}

export async function readDirectory(
  { builder }: TargetIndex,
  { tree }: RepositoryLayout,
  paths: readonly string[],
): Promise<Made> {
  const read = paths
    .filter((path) => !isJsonnet(path))
    .map(async (path) => {
      const entry = await tree(await realPath(tree, '', path));
      return typeof entry === 'object' && !textOf(entry)?.includes(SKIP_MARKER) ? [[path, entry] as const] : [];
    });
  const gaps = paths.filter(isJsonnet).map((path) => `${path} is Jsonnet, which is not run.`);
  return { text: await builder.compute(resourcesAsWritten, new Map((await Promise.all(read)).flat())), gaps };
}

/** Argo CD applies local config too. */
export function resourcesAsWritten(files: Files): string {
  const { resources, problems } = readPackage(files);
  const faults = problems.filter(isError);
  if (faults.length > 0) throw new VerandaError('invalid', 'bad-manifests', faults.map(formatProblem).join('\n'));
  return resources.map(({ value }) => stringifyYaml(value)).join('---\n');
}
