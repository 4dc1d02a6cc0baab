import { type Files, identityLabel, identityOf, isLocalConfig, joinPaths, LOCAL_CONFIG } from '@veranda/krm';
import type { Item, Layout, LooseFile } from '../../../files/marks/layout';

/** A way in which a tool departs from Manifests. */
export interface Fault {
  readonly code: string;
  /** What it is about, which stays the same when lines move. */
  readonly subject: string;
  readonly file: string;
  readonly line: number;
  /** Follows the words "Flux would". */
  readonly effect: string;
  readonly remedy: string;
}

export interface Tool {
  /** The name under which it is waived. */
  readonly id: string;
  readonly name: string;
  /** With its default settings. `stored` is what git holds, marks and all. */
  faultsIn(layout: Layout, stored: Files): Fault[];
}

export const ADD_KUSTOMIZATION = "add a kustomization.yaml at the package's root that lists what is deployed";

export function labelOf({ value }: Item): string {
  return identityLabel(identityOf(value));
}

export function itemFault(item: Item, code: string, effect: string, remedy: string): Fault {
  return { code, subject: labelOf(item), file: item.file, line: item.line, effect, remedy };
}

export function fileFault(file: string, code: string, effect: string, remedy: string, line = 1): Fault {
  return { code, subject: file, file, line, effect, remedy };
}

/** For something that Manifests leaves out, and that a tool reads all the same. */
export function unwanted(item: Item, remedy: string): Fault {
  const { kind, name } = identityOf(item.value);
  if (kind === '' || name === '') {
    const cure = `Give the file an ending other than .yaml, .yml and .json, move it out of the package, or ${ADD_KUSTOMIZATION}.`;
    return fileFault(item.file, 'no-resource', 'fail on this, which is no Kubernetes resource', cure, item.line);
  }
  const code = isLocalConfig(item.value) ? 'local-config' : 'applied';
  return itemFault(item, code, `apply ${labelOf(item)}, which Manifests leaves out`, remedy);
}

export const MOVE_OUT = 'Move it to a file of its own.';
export const ANNOTATE = `Give it the annotation ${LOCAL_CONFIG}: "true".`;

export function chartFault(chart: string): Fault {
  const remedy = `Move the chart out of the package, or ${ADD_KUSTOMIZATION}.`;
  return fileFault(joinPaths(chart, 'Chart.yaml'), 'chart', 'fail on the files of this Helm chart', remedy);
}

export function subfolderFault(path: string, effect: string): Fault {
  const remedy = `Move the resources outside it into it, or ${ADD_KUSTOMIZATION}.`;
  return fileFault(path, 'subfolder-kustomization', effect, remedy);
}

export function symlinkFault({ path }: LooseFile): Fault {
  return fileFault(
    path,
    'symlink',
    'follow this symlink, which Manifests does not',
    'Copy the file in, or delete the link.',
  );
}

export function isNameless({ value, isDeployed }: Item): boolean {
  return isDeployed && identityOf(value).name === '';
}

export function namelessFault(item: Item): Fault {
  return itemFault(item, 'generate-name', `refuse ${labelOf(item)}, which has only a generateName`, 'Give it a name.');
}

/** Kustomize drops local config by its annotation alone, under every tool. */
export function listedFaults({ listed }: Layout): Fault[] {
  return listed
    .filter(({ isDeployed, value }) => !isDeployed && !isLocalConfig(value) && identityOf(value).name !== '')
    .map((item) => unwanted(item, ANNOTATE));
}
