import { baseNameOf } from '../files';
import { isKptfilePath } from '../kptfile/kptfile-path';
import type { Problem } from '../problems';
import { getField, isMap, stringAt, type ValueMap } from '../values';
import { type PlacedPart, parseYaml, positionOf, syntaxProblems, type YamlFile } from '../yaml';
import { identityOf } from './identity';

/** A document that is a Kubernetes resource, a Kptfile or a kustomization. */
export interface Resource extends PlacedPart {
  readonly file: string;
  /** Among the parts of its file, blank ones included. */
  readonly index: number;
  readonly value: ValueMap;
}

export interface Reading {
  readonly resources: readonly Resource[];
  readonly problems: readonly Problem[];
}

export const KUSTOMIZATION_NAMES: readonly string[] = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function isKustomizationPath(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(baseNameOf(path));
}

/** Whether a file's name says that it holds YAML or JSON. */
export function isDataPath(path: string): boolean {
  return /\.(ya?ml|json)$/.test(path) || isKptfilePath(path) || isKustomizationPath(path);
}

export function isKustomization(file: string, value: ValueMap): boolean {
  const { group, kind } = identityOf(value);
  return (
    isKustomizationPath(file) || group === 'kustomize.config.k8s.io' || (kind === 'Kustomization' && !value.apiVersion)
  );
}

/** The resources in one file. Patch lists, Helm values and templates are no resources, and no problem either. */
export function readResources(file: string, text: string): Reading {
  const yaml = parseYaml(text);
  if (isTemplate(yaml) || (file.endsWith('.json') && !text.includes('"apiVersion"')))
    return { resources: [], problems: [] };
  const resources: Resource[] = [];
  const problems = syntaxProblems(file, yaml);
  for (const [index, part] of yaml.parts.entries()) {
    const { value } = part.document;
    if (!isMap(value)) continue;
    const lack = isKustomization(file, value) ? undefined : lackOf(value);
    if (lack === undefined) resources.push({ ...part, file, index, value });
    else if (claimsToBeResource(value)) {
      problems.push({
        code: 'bad-resource',
        severity: 'error',
        file,
        ...positionOf(part, ['metadata', 'name']),
        message: lack,
      });
    }
  }
  return { resources, problems };
}

/** One of these keys alone is common in other files: a Helm chart has `apiVersion`, and values may have `kind`. */
function claimsToBeResource(value: ValueMap): boolean {
  return ['apiVersion', 'kind', 'metadata'].filter((key) => getField(value, key) !== undefined).length >= 2;
}

function lackOf(value: ValueMap): string | undefined {
  const { kind, name } = identityOf(value);
  if (kind === '') return 'This resource has no `kind`. Add it, or list the file in .krmignore.';
  if (!stringAt(value, 'apiVersion'))
    return `This ${kind} has no \`apiVersion\`. Add it, or list the file in .krmignore.`;
  if (name !== '') return undefined;
  return kind.endsWith('List') && Array.isArray(value.items)
    ? `A ${kind} has no \`metadata.name\`. Make each of its items a document of its own, separated by ---.`
    : `This ${kind} has no \`metadata.name\`. Give it one, or list the file in .krmignore.`;
}

/** A template breaks where it has an action. A broken resource that merely quotes `{{ x }}` is still broken. */
function isTemplate({ parts }: YamlFile): boolean {
  return parts.some(({ document: { text, fault } }) => {
    if (!fault) return false;
    const lines = text.split('\n');
    const line = text.slice(0, fault.offset).split('\n').length;
    return lines.slice(Math.max(0, line - 2), line + 1).some((nearby) => /^[^"'#]*\{[{%]/.test(nearby));
  });
}
