import { baseNameOf } from '../files';
import { isKptfilePath } from '../kptfile/kptfile-path';
import type { Problem } from '../problems';
import { getField, isMap, stringAt, type ValueMap } from '../values';
import { type PlacedPart, parseYaml, positionOf, syntaxProblems } from '../yaml';
import { isCiphertext, isEncrypted } from './encryption';
import { identityOf, nameOrPrefix } from './identity';
import { isListItem, unlisted } from './lists';

/** A Kubernetes resource, a Kptfile or a kustomization: a document, or a `ListItem` of one. */
export interface Resource extends PlacedPart {
  readonly file: string;
  /** Among the parts of its file, blank ones included. The items of a List share one. */
  readonly index: number;
  readonly value: ValueMap;
}

export interface Reading {
  readonly resources: readonly Resource[];
  readonly problems: readonly Problem[];
}

/** Whether SOPS encrypted a resource, or the List that holds it. Nothing may then change it. */
export function isEncryptedResource({ document }: Pick<Resource, 'document'>): boolean {
  return isEncrypted(document.value) || (isListItem(document) && isEncrypted(document.list.value));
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

/** The resources in one file. Patch lists and Helm values are no resources, and no problem either. */
export function readResources(file: string, text: string): Reading {
  const yaml = parseYaml(text);
  if (file.endsWith('.json') && !text.includes('"apiVersion"')) return { resources: [], problems: [] };
  const resources: Resource[] = [];
  const problems = syntaxProblems(file, yaml);
  for (const [index, whole] of yaml.parts.entries()) {
    if (isEncrypted(whole.document.value) && isCiphertext(getField(whole.document.value, 'kind'))) {
      problems.push({ ...UNREADABLE_KIND, file, ...positionOf(whole, ['kind']) });
      continue;
    }
    for (const document of unlisted(whole.document)) {
      const part = { ...whole, document };
      const value = isMap(document.value) ? document.value : {};
      const lack = isMap(document.value) && isKustomization(file, value) ? undefined : lackOf(value);
      if (lack === undefined) resources.push({ ...part, file, index, value });
      else if (isListItem(document) ? getField(document.list.value, 'apiVersion') : claimsToBeResource(value)) {
        const position = positionOf(part, ['metadata', 'name']);
        problems.push({ code: 'bad-resource', severity: 'error', file, ...position, message: lack });
      }
    }
  }
  return { resources, problems };
}

const UNREADABLE_KIND = {
  code: 'encrypted-kind',
  severity: 'warning',
  message:
    "SOPS encrypted this document's `kind` too, so it is not listed as a resource. To have it listed, encrypt it with --encrypted-regex '^(data|stringData)$'.",
} as const;

/** One of these keys alone is common in other files: a Helm chart has `apiVersion`, and values may have `kind`. */
function claimsToBeResource(value: ValueMap): boolean {
  return ['apiVersion', 'kind', 'metadata'].filter((key) => getField(value, key) !== undefined).length >= 2;
}

function lackOf(value: ValueMap): string | undefined {
  const identity = identityOf(value);
  const { kind } = identity;
  if (kind === '') return 'This resource has no `kind`. Add it, or list the file in .krmignore.';
  if (!stringAt(value, 'apiVersion'))
    return `This ${kind} has no \`apiVersion\`. Add it, or list the file in .krmignore.`;
  // A List that is local config stays whole, and needs no name.
  if (nameOrPrefix(identity) !== '' || (kind.endsWith('List') && Array.isArray(value.items))) return undefined;
  return `This ${kind} has no \`metadata.name\`. Give it one, or list the file in .krmignore.`;
}

const TOP_KEYS = ['apiVersion', 'kind'].map(
  (key) => new RegExp(`(?:^\uFEFF?["']?${key}["']?|[{,]\\s*"${key}")[ \\t]*:`, 'm'),
);

/** Tells without parsing, so that a whole repository can be searched, and a file that is broken is still found. */
export function seemsToHoldResources(text: string): boolean {
  return TOP_KEYS.every((key) => key.test(text));
}
