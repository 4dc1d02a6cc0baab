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
  Object.entries(fields).map(([pattern, role]) => ({
    steps: pattern.split('.'),
    first: folded(pattern.split('.')[0] ?? ''),
    role,
  })),
);

export function referencesIn(root: Value, fields: Fields): Reference[] {
  const find = (value: Value, [step, ...rest]: string[], path: FieldPath, role: Role): Reference[] => {
    if (step === undefined) return typeof value === 'string' && value !== '' ? [{ path, role, text: value }] : [];
    if (Array.isArray(value)) {
      return step === '*' ? value.flatMap((item, index) => find(item, rest, [...path, index], role)) : [];
    }
    return Object.entries(isMap(value) ? value : {})
      .filter(([key]) => folded(key) === folded(step))
      .flatMap(([key, child]) => find(child, rest, [...path, key], role));
  };
  // Most kustomizations have three or four of these fields, and a repository has thousands of them.
  const present = new Set(Object.keys(mapAt(root) ?? {}).map(folded));
  return patternsOf(fields).flatMap(({ first, steps, role }) =>
    present.has(first) ? find(root, steps, [], role) : [],
  );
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
