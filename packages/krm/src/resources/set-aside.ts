import ignore from 'ignore';
import { baseNameOf, type Files, folderOf, joinPaths, relativeTo, textOf } from '../files';
import { isKptfilePath, KPTFILE } from '../kptfile/kptfile-path';
import { listAt, type Value } from '../values';
import { parseYaml } from '../yaml';
import { isKustomizationPath } from './read-resources';

export const KRMIGNORE = '.krmignore';
export const CHART_FILE = 'Chart.yaml';
const VALUES = 'values.yaml';

/** The names of the files that decide which others are set aside. */
export const SETS_ASIDE: readonly string[] = [KRMIGNORE, CHART_FILE, VALUES];

/** The folder of the nearest Kptfile at or above a file; the root is the empty string. */
export function packageOf(files: Files, path: string): string {
  let folder = folderOf(path);
  while (folder !== '' && !files.has(`${folder}/${KPTFILE}`)) folder = folderOf(folder);
  return folder;
}

/**
 * Whether a file lies below the `templates` folder of a Helm chart. No other file is a template. Where only values.yaml
 * shows the folder to be a chart, a file must be written for Helm too: an alert that lacks its quotes is still a manifest.
 */
function isChartTemplate(files: Files, path: string): boolean {
  if (!path.includes('templates/')) return false;
  for (let folder = folderOf(path); folder !== ''; folder = folderOf(folder)) {
    if (baseNameOf(folder) !== 'templates') continue;
    const has = (name: string): boolean => files.has(joinPaths(folderOf(folder), name));
    if (has(CHART_FILE) || (has(VALUES) && needsHelm(textOf(files.get(path)) ?? ''))) return true;
  }
  return false;
}

/** Helm's own objects and functions, which Prometheus and others with Go templates do not have. */
const HELM_ACTION = /\{\{[^{}]*?(\.(Values|Release|Chart|Capabilities|Files|Template)\b|\b(include|toYaml|tpl) )/;

function needsHelm(text: string): boolean {
  return HELM_ACTION.test(text) && parseYaml(text).parts.some(({ document }) => document.fault);
}

/** Files that a package's own .krmignore lists, and the templates of a Helm chart, are carried along unread. */
export function setAsideBy(files: Files): (path: string) => boolean {
  const patterns = new Map<string, ignore.Ignore>();
  for (const [path, file] of files) {
    if (baseNameOf(path) !== KRMIGNORE) continue;
    const text = textOf(file)?.replace(/^\uFEFF/, '') ?? '';
    const lines = text.split(/\r\n?|\n/);
    patterns.set(folderOf(path), ignore({ ignorecase: false, allowRelativePaths: true }).add(lines));
  }
  return (path) => {
    if (isKptfilePath(path)) return false;
    const owner = packageOf(files, path);
    return isChartTemplate(files, path) || (patterns.get(owner)?.ignores(relativeTo(path, owner)) ?? false);
  };
}

/** The files that kustomize puts whole into a ConfigMap or a Secret. They may hold any text. */
export function generatorInputs(files: Files): Set<string> {
  const paths = [...files.keys()]
    .filter(isKustomizationPath)
    .flatMap((path) =>
      parseYaml(textOf(files.get(path)) ?? '').parts.flatMap(({ document }) => generatorInputsOf(path, document.value)),
    );
  return new Set(paths);
}

/** Those of one kustomization, which lies at `path`. */
export function generatorInputsOf(path: string, kustomization: Value | undefined): string[] {
  return ['configMapGenerator', 'secretGenerator']
    .flatMap((field) => listAt(kustomization, field))
    .flatMap((generator) => listAt(generator, 'files'))
    .map((source) => joinPaths(folderOf(path), String(source).replace(/^[^=]*=/, '')));
}

/** Tells the files that need not be valid YAML, whatever their names say. */
export function freeTextIn(files: Files): (path: string) => boolean {
  const [isSetAside, generated] = [setAsideBy(files), generatorInputs(files)];
  return (path) => isSetAside(path) || generated.has(path);
}
