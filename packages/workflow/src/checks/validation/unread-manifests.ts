import { type Compute, type Files, folderOf, isDataPath, isError, type Problem, readPackage } from '@veranda/krm';
import { differingPaths, digestOf, loadFiles } from '@veranda/store';
import type { TargetIndex } from '@veranda/targets';
import type { States } from '../../targets/revision-impact';
import type { Finding } from './validation';

/**
 * A folder of manifests deploys the files that hold resources. One with a misspelt `kind`, or in another encoding, is
 * none of those, so no build would fail for it.
 */
export async function unreadManifests(compute: Compute, { before, after }: States): Promise<Finding[]> {
  const folders = new Set([before, after].flatMap(plainFoldersOf));
  const paths = differingPaths(before.layout.snapshot, after.layout.snapshot).filter(
    (path) => isDataPath(path) && folders.has(folderOf(path)) && !after.layout.factsOf(path).holdsResources,
  );
  if (paths.length === 0) return [];
  const errorsAt = async ({ layout }: TargetIndex): Promise<Problem[]> =>
    compute(manifestErrors, await loadFiles(layout.snapshot, paths));
  const known = new Set((await errorsAt(before)).map(({ file }) => file));
  return (await errorsAt(after))
    .filter(({ file }) => !known.has(file))
    .map(({ message, ...problem }) => ({
      ...problem,
      message: `${message.replace(', or list the file in .krmignore', '')} As it is, it is not deployed.`,
      overlay: folderOf(problem.file) || '.',
      waiverName: `target-${digestOf([problem.file, problem.code])}`,
    }));
}

function plainFoldersOf({ folders }: TargetIndex): string[] {
  return folders.flatMap(({ kind, path }) => (kind === 'manifests' ? path : []));
}

/** Other files may lie beside manifests, such as templates, so their syntax is not judged. */
export function manifestErrors(files: Files): Problem[] {
  return readPackage(files).problems.filter(
    (it) => isError(it) && (it.code === 'bad-resource' || it.code === 'not-utf8'),
  );
}
