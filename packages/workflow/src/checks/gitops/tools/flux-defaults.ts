import { baseNameOf, type Files, folderOf, isInside, joinPaths } from '@veranda/krm';
import type { Revision } from '../../../catalog/revision';
import { SOURCE_IGNORE, YAML_IGNORED_BY_DEFAULT } from '../../../files/marks/source-ignore';
import { type Fault, fileFault } from './tool';

const NAMES: ReadonlySet<string> = new Set([SOURCE_IGNORE, ...YAML_IGNORED_BY_DEFAULT]);

/**
 * The first .sourceignore of a repository turns Flux's default list off for all of it, so that a file such as
 * `clusters/prod/.sops.yaml` then `breaks` the path that holds it. One at the top concerns only the path `./`.
 */
export async function lostDefaults(
  { repository: { store, settings }, stored }: Revision,
  marked: Files,
  began: Files | undefined,
): Promise<(Fault & { readonly breaks: boolean })[]> {
  if (!marked.has(SOURCE_IGNORE) || began?.has(SOURCE_IGNORE)) return [];
  const found = (await store.findOnBranch?.(NAMES)) ?? [];
  if (found.some((path) => baseNameOf(path) === SOURCE_IGNORE)) return [];
  return found
    .filter((path) => !isInside(path, joinPaths(settings.directory, stored.package)))
    .map((path) => {
      const effect = `begin to read ${path}, outside the package, which it skips only in a repository without a ${SOURCE_IGNORE}`;
      const remedy = `Push a ${SOURCE_IGNORE} to the top of the repository that lists it.`;
      return { ...fileFault('Kptfile', 'defaults-off', effect, remedy), subject: path, breaks: folderOf(path) !== '' };
    });
}
