import { annotationOf, type Files, folderOf, identityOf, textOf } from '@veranda/krm';
import { ARGO_SOURCE, argoFileFilter } from '../../../files/marks/argo-source';
import { hasDeployed, type Item, type Layout, type LooseFile } from '../../../files/marks/layout';
import { SKIP_FILE } from '../../../files/marks/skip-marker';
import {
  ADD_KUSTOMIZATION,
  type Fault,
  fileFault,
  isNameless,
  itemFault,
  labelOf,
  listedFaults,
  MOVE_OUT,
  namelessFault,
  subfolderFault,
  symlinkFault,
  type Tool,
  unwanted,
} from './tool';

const HOOK = 'argocd.argoproj.io/hook';
const HELM_HOOK = 'helm.sh/hook';
const NEVER_RUN = /^(test(-success|-failure)?|(pre|post)-rollback)$/;

/** It applies every document of the YAML, JSON and Jsonnet files at the top of its path, local config included. */
export const argoCd: Tool = {
  id: 'argo-cd',
  name: 'Argo CD',
  faultsIn: (layout, stored) => [
    ...listedFaults(layout),
    ...layout.listed.flatMap(helmHookFaults),
    ...(layout.isPlain ? directoryFaults(layout, stored) : []),
  ],
};

/** `helm template` prints a chart's tests too. Argo CD takes them for hooks that it never runs; the others apply them. */
function helmHookFaults(item: Item): Fault[] {
  const hooks = annotationOf(item.value, HELM_HOOK)?.split(',');
  const isIgnored = hooks?.every((hook) => NEVER_RUN.test(hook.trim())) && annotationOf(item.value, HOOK) === undefined;
  if (!item.isDeployed || !isIgnored) return [];
  const effect = `leave out ${labelOf(item)}, a Helm hook that it never runs`;
  return [itemFault(item, 'helm-hook', effect, `Remove the resource, or its annotation ${HELM_HOOK}.`)];
}

function directoryFaults({ loose, kustomizations, overlays, alternatives }: Layout, stored: Files): Fault[] {
  if (stored.has('Chart.yaml')) {
    const effect = 'deploy the package as a Helm chart, which Manifests does not show';
    return [fileFault('Chart.yaml', 'helm', effect, `Move the chart out of the package, or ${ADD_KUSTOMIZATION}.`)];
  }
  const reads = argoFileFilter(textOf(stored.get(ARGO_SOURCE)));
  const isShown = (folder: string): boolean => overlays.includes(folder) && !alternatives.includes(folder);
  return [
    ...kustomizations
      .filter((path) => isShown(folderOf(path)) || reads(path))
      .map((path) => subfolderFault(path, 'not build this kustomization')),
    ...loose.flatMap((file) => faultsOf(file, textOf(stored.get(file.path)) ?? '', reads(file.path))),
  ];
}

function faultsOf(file: LooseFile, text: string, isRead: boolean): Fault[] {
  const { path, items, format } = file;
  const isSkipped = text.includes(SKIP_FILE);
  if (hasDeployed(file) && isSkipped) {
    const line = text.slice(0, text.indexOf(SKIP_FILE)).split('\n').length;
    const remedy = 'Remove those words, or list the file in .krmignore.';
    return [fileFault(path, 'skipped', `skip this file, since it holds "${SKIP_FILE}"`, remedy, line)];
  }
  if (hasDeployed(file) && !isRead) {
    const remedy = `In ${ARGO_SOURCE}, set \`directory.recurse: true\` and do not exclude the file. Or delete ${ARGO_SOURCE}.`;
    return [fileFault(path, 'unread', 'not read this file', remedy)];
  }
  if (isSkipped || !isRead) return [];
  if (file.isSymlink) return [symlinkFault(file)];
  if (format === 'jsonnet') {
    const remedy = `Commit its output in its place, or add the comment // ${SKIP_FILE}.`;
    return [fileFault(path, 'jsonnet', 'run this Jsonnet, which Manifests does not show', remedy)];
  }
  // It passes over YAML that does not look like a resource at all.
  if (format === 'yaml' && !text.includes('kind:') && items.every(({ value }) => identityOf(value).kind === ''))
    return [];
  return items.flatMap((item) => {
    if (!item.isDeployed) return unwanted(item, hasDeployed(file) ? MOVE_OUT : `Exclude the file in ${ARGO_SOURCE}.`);
    return isNameless(item) && annotationOf(item.value, HOOK) === undefined
      ? namelessFault(item)
      : helmHookFaults(item);
  });
}
