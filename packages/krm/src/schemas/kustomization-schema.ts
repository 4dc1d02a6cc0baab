import type { Schema } from './schema';

const text: Schema = { type: 'string' };
const flag: Schema = { type: 'boolean' };
const whole: Schema = { type: 'integer' };
const strings: Schema = { type: 'object', additionalProperties: text };
const list = (items: Schema): Schema => ({ type: 'array', items });
const map = (properties: Record<string, Schema>): Schema => ({ type: 'object', properties });
const texts = (...keys: string[]): Record<string, Schema> => Object.fromEntries(keys.map((key) => [key, text]));
const set: Schema = { ...list(text), 'x-kubernetes-list-type': 'set' };
const keyedList = (properties: Record<string, Schema>, ...keys: string[]): Schema => ({
  ...list(map(properties)),
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
});
const described = (description: string, schema: Schema): Schema => ({ ...schema, description });

const gvk = texts('group', 'version', 'kind');
const identity = { ...gvk, ...texts('name', 'namespace') };
const selector = map({ ...identity, ...texts('labelSelector', 'annotationSelector') });
const patch = map({
  ...texts('path', 'patch'),
  target: selector,
  options: { type: 'object', additionalProperties: flag },
});
const generatorOptions = map({ labels: strings, annotations: strings, disableNameSuffixHash: flag, immutable: flag });
const generator = {
  ...texts('name', 'namespace', 'behavior', 'env'),
  literals: list(text),
  files: set,
  envs: set,
  options: generatorOptions,
};
const image = texts('name', 'newName', 'newTag', 'tagSuffix', 'digest');
const fieldOptions = map({ ...texts('delimiter', 'encoding'), index: whole, create: flag });
const replacement = map({
  ...texts('path', 'sourceValue'),
  source: map({ ...identity, fieldPath: text, options: fieldOptions }),
  targets: list(map({ select: selector, reject: list(selector), fieldPaths: list(text), options: fieldOptions })),
});
const labels = map({
  pairs: strings,
  includeSelectors: flag,
  includeTemplates: flag,
  fields: list(map({ ...gvk, path: text, create: flag })),
});
const helmChart = map({
  ...texts('name', 'version', 'repo', 'releaseName', 'namespace', 'nameTemplate', 'kubeVersion'),
  ...texts('valuesFile', 'valuesMerge'),
  valuesInline: { type: 'object' },
  additionalValuesFiles: set,
  apiVersions: set,
  includeCRDs: flag,
  skipHooks: flag,
  skipTests: flag,
  debug: flag,
  devel: flag,
});
const variable = {
  name: text,
  objref: map({ ...identity, apiVersion: text }),
  // Kustomize reads keys in any letter case, and its own examples spell this one both ways.
  fieldref: map(texts('fieldPath', 'fieldpath')),
};

/** A Kustomization or a Component. Both may leave out `apiVersion` and `kind`. */
export const KUSTOMIZATION_SCHEMA: Schema = map({
  ...texts('apiVersion', 'kind'),
  metadata: map({ ...texts('name', 'namespace'), labels: strings, annotations: strings }),
  resources: described('Files, folders and remote bases to build from.', set),
  components: described('Components to apply to the resources.', set),
  bases: described('The older name of `resources`, for folders.', set),
  crds: described('Files that describe the references inside custom resources.', set),
  namespace: described('The namespace for all resources.', text),
  namePrefix: described('Goes before every name.', text),
  nameSuffix: described('Goes after every name.', text),
  labels: described('Labels to add, and whether selectors and templates get them too.', list(labels)),
  commonLabels: described('Labels for all resources and their selectors.', strings),
  commonAnnotations: described('Annotations for all resources.', strings),
  images: described('New names, tags or digests for container images.', keyedList(image, 'name')),
  imageTags: described('The older name of `images`.', keyedList(image, 'name')),
  replicas: described('Replica counts, by resource name.', keyedList({ name: text, count: whole }, 'name')),
  patches: described('Strategic merge or JSON patches, inline or in files.', list(patch)),
  patchesStrategicMerge: described('The older form of `patches`, for strategic merge patches.', set),
  patchesJson6902: described('The older form of `patches`, for JSON patches.', list(patch)),
  replacements: described('Copies fields from one resource to others.', list(replacement)),
  vars: described('The older form of `replacements`.', keyedList(variable, 'name')),
  configMapGenerator: described('ConfigMaps to generate.', keyedList(generator, 'name', 'namespace')),
  secretGenerator: described('Secrets to generate.', keyedList({ ...generator, type: text }, 'name', 'namespace')),
  generatorOptions: described('Options for all generated ConfigMaps and Secrets.', generatorOptions),
  helmCharts: described('Helm charts to inflate.', list(helmChart)),
  helmGlobals: described('Folders that all Helm charts share.', map(texts('chartHome', 'configHome'))),
  helmChartInflationGenerator: described('The older form of `helmCharts`.', list({ type: 'object' })),
  generators: described('Configs of generator plugins.', set),
  transformers: described('Configs of transformer plugins.', set),
  validators: described('Configs of validator plugins.', set),
  configurations: described('Files that add field specs to the built-in transformers.', set),
  openapi: described('The schema that patches merge by: a `path` or a `version`.', strings),
  buildMetadata: described('Annotations and labels that record how the output was built.', set),
  sortOptions: described(
    'The order of the output.',
    map({
      order: { ...text, enum: ['legacy', 'fifo'] },
      legacySortOptions: map({ orderFirst: list(text), orderLast: list(text) }),
    }),
  ),
});
