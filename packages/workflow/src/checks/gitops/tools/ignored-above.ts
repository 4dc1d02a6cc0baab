import { type Files, foldersAbove, isInside, joinPaths } from '@veranda/krm';
import { SOURCE_IGNORE } from '@veranda/store';
import type { Revision } from '../../../catalog/revision';
import { hasDeployed, layoutOf } from '../../../files/marks/layout';
import { ignoreRuleFinder } from '../../../files/marks/source-ignore';
import { withoutMarks } from '../../../files/marks/without-marks';
import { type Fault, fileFault } from './tool';

/** The ignore files of the branch in the folders above a package, by paths from the git root. */
export async function ignoreFilesAbove({ repository: { store, settings }, folder }: Revision): Promise<Files> {
  const tip = folder === '' ? undefined : await store.commits?.tipOf(settings.branch);
  const paths = ['', ...foldersAbove(folder)].map((above) => joinPaths(above, SOURCE_IGNORE));
  return tip && store.commits ? store.commits.filesAt(tip, paths) : new Map();
}

/** The files that Manifests needs, and that one of those keeps from Flux. */
export async function ignoredAbove(stored: Files, folder: string, above: Files): Promise<Fault[]> {
  const { loose, kustomizeInputs } = await layoutOf(withoutMarks(stored));
  const own = [...stored].map(([path, file]) => [joinPaths(folder, path), file] as const);
  const ruleFor = ignoreRuleFinder(new Map([...above, ...own]));
  return [...loose.filter(hasDeployed).map(({ path }) => path), ...kustomizeInputs].flatMap((path) => {
    const rule = ruleFor(joinPaths(folder, path));
    if (!rule?.ignores || isInside(rule.file, folder)) return [];
    const effect = `leave out this file, because of line ${rule.line} of /${rule.file}`;
    return fileFault(
      path,
      'ignored-above',
      effect,
      `Change that line, or add !/${path} to the package's ${SOURCE_IGNORE}.`,
    );
  });
}
