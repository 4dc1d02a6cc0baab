import { type Files, folderOf, identityOf, isInside, isLocalConfig } from '@veranda/krm';
import { SOURCE_IGNORE } from '@veranda/store';
import { hasDeployed, type Layout, type LooseFile } from '../../../files/marks/layout';
import { type IgnoreRule, ignoreRuleFinder, isIgnoredByDefault } from '../../../files/marks/source-ignore';
import {
  ADD_KUSTOMIZATION,
  ANNOTATE,
  chartFault,
  type Fault,
  fileFault,
  isNameless,
  itemFault,
  labelOf,
  listedFaults,
  MOVE_OUT,
  namelessFault,
  subfolderFault,
  type Tool,
  unwanted,
} from './tool';

/** Where its path has no kustomization it writes one, of all YAML files and of the topmost kustomizations below. */
export const flux: Tool = {
  id: 'flux',
  name: 'Flux',
  faultsIn(layout, stored): Fault[] {
    const ruleFor = ignoreRuleFinder(stored);
    const needed = [...layout.loose.filter(hasDeployed).map(({ path }) => path), ...layout.kustomizeInputs];
    const read = layout.loose.filter(({ path, isSymlink }) => !isSymlink && !ruleFor(path)?.ignores);
    return [
      ...listedFaults(layout),
      ...needed.flatMap((path) => absence(stored, path, ruleFor(path))),
      ...(layout.isPlain ? [...subfolderFaults(layout), ...read.flatMap(faultsOf)] : []),
    ];
  },
};

/** Why a file that is needed would be missing from Flux's copy of the repository. */
function absence(stored: Files, path: string, rule: IgnoreRule | undefined): Fault[] {
  if (stored.get(path)?.mode === 'symlink')
    return [fileFault(path, 'symlink-dropped', 'leave out this symlink, which the build needs', 'Copy the file in.')];
  if (rule?.ignores) {
    const effect = `leave out ${path}, which Manifests needs`;
    const remedy = 'Change this line, or take the file out of what is deployed.';
    return [{ ...fileFault(rule.file, 'ignored', effect, remedy, rule.line), subject: path }];
  }
  if (rule || !isIgnoredByDefault(path)) return [];
  return [fileFault(path, 'ignored-by-default', 'leave out this file by default', 'Rename it.')];
}

function subfolderFaults({ kustomizations, overlays, alternatives }: Layout): Fault[] {
  const folders = kustomizations.map(folderOf);
  return kustomizations.flatMap((path) => {
    const folder = folderOf(path);
    const isBuilt = !folders.some((other) => isInside(folder, other));
    if (isBuilt === (overlays.includes(folder) && !alternatives.includes(folder))) return [];
    const effect = isBuilt ? 'build this kustomization beside the others' : 'not build this kustomization';
    return subfolderFault(path, effect);
  });
}

function faultsOf(file: LooseFile): Fault[] {
  const { items, format, chart } = file;
  if (format !== 'yaml') {
    const remedy = `Give the file the ending .yaml, or ${ADD_KUSTOMIZATION}.`;
    return items
      .filter(({ isDeployed }) => isDeployed)
      .map((item) => itemFault(item, 'json', `skip ${labelOf(item)}, since it reads no JSON`, remedy));
  }
  return items.flatMap((item) => {
    if (item.isDeployed) return isNameless(item) ? namelessFault(item) : [];
    if (chart !== undefined) return chartFault(chart);
    if (!isLocalConfig(item.value)) return unwanted(item, ANNOTATE);
    // Kustomize drops local config last, after it has refused two resources of one name.
    const effect = `fail on a path that spans this package and another with ${labelOf(item)}`;
    const remedy = hasDeployed(file) ? MOVE_OUT : `List the file in ${SOURCE_IGNORE}.`;
    return identityOf(item.value).name === '' ? namelessFault(item) : itemFault(item, 'local-config', effect, remedy);
  });
}
