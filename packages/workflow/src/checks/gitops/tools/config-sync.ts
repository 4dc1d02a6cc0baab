import { type Files, identityOf, isLocalConfig, mapAt, parseYaml, textOf } from '@veranda/krm';
import { hasDeployed, type Item, type LooseFile } from '../../../files/marks/layout';
import {
  ANNOTATE,
  chartFault,
  type Fault,
  fileFault,
  isNameless,
  itemFault,
  labelOf,
  listedFaults,
  namelessFault,
  subfolderFault,
  symlinkFault,
  type Tool,
  unwanted,
} from './tool';

const UNREAD = /(^|\/)(\.github|\.gitlab|\.gitlab-ci\.yml)(\/|$)/;

/** It reads every YAML and JSON file below its folder, leaves out local config, and has no list of files to ignore. */
export const configSync: Tool = {
  id: 'config-sync',
  name: 'Config Sync',
  faultsIn(layout, stored): Fault[] {
    const built = [...listedFaults(layout), ...layout.listed.flatMap(statusFaults)];
    if (!layout.isPlain) return built;
    const effect = 'refuse a kustomization in a subfolder, since the root has none';
    return [
      ...built,
      ...layout.kustomizations.map((path) => subfolderFault(path, effect)),
      ...layout.loose.flatMap((file) => faultsOf(file, stored)),
    ];
  },
};

function faultsOf(file: LooseFile, stored: Files): Fault[] {
  const { path, items, chart } = file;
  if (file.format === 'jsonnet') return [];
  if (UNREAD.test(path))
    return hasDeployed(file) ? [fileFault(path, 'unread', 'not read this file', 'Move or rename it.')] : [];
  if (file.isSymlink) return [symlinkFault(file)];
  const documents = parseYaml(textOf(stored.get(path)) ?? '').parts.filter(
    ({ document }) => document.root ?? document.fault,
  );
  return items.flatMap((item) => {
    if (item.isDeployed) return isNameless(item) ? namelessFault(item) : statusFaults(item);
    if (chart !== undefined) return chartFault(chart);
    // It looks for the annotation before it opens a List.
    const value = documents[item.position]?.document.value;
    if (isLocalConfig(value) && identityOf(value).kind !== '') return [];
    return unwanted(item, item.isInList ? 'Move it out of the List.' : ANNOTATE);
  });
}

function statusFaults(item: Item): Fault[] {
  const hasStatus = item.isDeployed && Object.keys(mapAt(item.value, 'status') ?? {}).length > 0;
  if (!hasStatus || identityOf(item.value).group === 'configmanagement.gke.io') return [];
  return [itemFault(item, 'status', `refuse ${labelOf(item)}, since it has a \`status\``, 'Remove that field.')];
}
