import { type FieldPath, isMap, joinPaths, mapAt, parseYaml, remembered, stringAt, type Value } from '@veranda/krm';

/**
 * What a field may name. A `base` is a file or a folder; a `source` is `key=file` or a file; a `patch` is a file or
 * the patch itself; a `plugin` is a file, a folder or the config itself.
 */
export type Role = 'base' | 'component' | 'file' | 'source' | 'patch' | 'plugin';

export const MAY_BE_FOLDER: readonly Role[] = ['base', 'component', 'plugin'];

export interface Reference {
  readonly path: FieldPath;
  readonly role: Role;
  readonly text: string;
}

type Fields = Readonly<Record<string, Role>>;

const generatorFields = (prefix: string): Fields => ({
  [`${prefix}files.*`]: 'source',
  [`${prefix}envs.*`]: 'file',
  [`${prefix}env`]: 'file',
});

const chartFields = (prefix: string): Fields => ({
  [`${prefix}valuesFile`]: 'file',
  [`${prefix}additionalValuesFiles.*`]: 'file',
});

/** Every field through which kustomize loads something, but for charts themselves. */
export const KUSTOMIZATION_FIELDS: Fields = {
  'resources.*': 'base',
  'bases.*': 'base',
  'components.*': 'component',
  'crds.*': 'file',
  'configurations.*': 'file',
  'openapi.path': 'file',
  'patches.*.path': 'file',
  'patchesJson6902.*.path': 'file',
  'patchesStrategicMerge.*': 'patch',
  'replacements.*.path': 'file',
  ...generatorFields('configMapGenerator.*.'),
  ...generatorFields('secretGenerator.*.'),
  ...chartFields('helmCharts.*.'),
  'generators.*': 'plugin',
  'transformers.*': 'plugin',
  'validators.*': 'plugin',
};

/** The same for the configs of its built-in plugins. */
export const PLUGIN_FIELDS: Fields = {
  path: 'file',
  'paths.*': 'patch',
  targetFilePath: 'file',
  'replacements.*.path': 'file',
  ...generatorFields(''),
  ...chartFields(''),
};

const patternsOf = remembered((fields: Fields) =>
  Object.entries(fields).map(([pattern, role]) => ({ steps: pattern.split('.').map(folded), role })),
);

export function referencesIn(root: Value, fields: Fields): Reference[] {
  const found: Reference[] = [];
  const find = (value: Value | undefined, steps: readonly string[], path: FieldPath, role: Role): void => {
    const step = steps[path.length];
    if (step === undefined) {
      if (typeof value === 'string' && value !== '') found.push({ path, role, text: value });
    } else if (Array.isArray(value)) {
      if (step === '*') for (const at of value.keys()) find(value[at], steps, path.concat(at), role);
    } else if (isMap(value)) {
      for (const key of Object.keys(value)) if (folded(key) === step) find(value[key], steps, path.concat(key), role);
    }
  };
  // Most kustomizations have three or four of these fields, and a repository has thousands of them.
  const present = new Set(Object.keys(mapAt(root) ?? {}).map(folded));
  for (const { steps, role } of patternsOf(fields)) if (present.has(steps[0] ?? '')) find(root, steps, [], role);
  return found;
}

/** Go matches the names of fields whatever their case, so `Resources` loads as much as `resources`. */
export function folded(key: string): string {
  return (/^\w*$/.test(key) ? key : key.normalize('NFKC')).toLowerCase();
}

export function isInline({ role, text }: Pick<Reference, 'role' | 'text'>): boolean {
  if (role !== 'patch' && role !== 'plugin') return false;
  return text.trim().includes('\n') || parseYaml(text).parts.some(({ document }) => isMap(document.value));
}

/** The path or address in a reference, and the key that a generator is to give it. */
export function splitSource({ role, text }: Reference): { key: string | undefined; location: string } {
  const [, key, location = text] = (role === 'source' && /^([^=]*)=(.*)$/s.exec(text)) || [];
  return { key, location };
}

export function foldedField(map: Value | undefined, key: string): Value | undefined {
  return Object.entries(mapAt(map) ?? {}).findLast(([written]) => folded(written) === folded(key))?.[1];
}

/** Where a chart lies unless it is fetched, from its kustomization. `globals` holds the `chartHome`. */
export function chartFolderOf(chart: Value | undefined, globals: Value | undefined): string {
  const [name = '', repo, version] = ['name', 'repo', 'version'].map((key) => stringAt(foldedField(chart, key)));
  return joinPaths(
    stringAt(foldedField(globals, 'chartHome')) ?? 'charts',
    repo && version ? `${name}-${version}` : '',
    name,
  );
}

export const CHART_GENERATOR = 'HelmChartInflationGenerator';
