import { KPTFILE_SCHEMA, type Schema } from '@veranda/krm';
import { API_GROUP } from '../../records/repository-objects';

type Fields = Record<string, Schema>;

const text: Schema = { type: 'string' };
const flag: Schema = { type: 'boolean' };
const strings: Schema = { type: 'object', additionalProperties: text };
const choice = (...values: string[]): Schema => ({ ...text, enum: values });
const list = (items: Schema): Schema => ({ type: 'array', items });
const texts = (...keys: string[]): Fields => Object.fromEntries(keys.map((key) => [key, text]));
const map = (properties: Fields, ...required: string[]): Schema => ({ type: 'object', properties, required });
/** The editor shows a description on hover. */
const about = (description: string, schema: Schema = text): Schema => ({ ...schema, description });

/** What a cluster adds is accepted, so that an object can be pasted from one. */
export const METADATA = map(
  {
    ...texts('name', 'namespace', 'uid', 'resourceVersion', 'creationTimestamp'),
    labels: strings,
    annotations: strings,
    generation: { type: 'integer' },
    finalizers: list(text),
    ownerReferences: { type: 'array' },
    managedFields: { type: 'array' },
  },
  'name',
);

const object = (version: string, spec: Schema): Schema =>
  map(
    { apiVersion: choice(`${API_GROUP}/${version}`), kind: text, metadata: METADATA, spec, status: { type: 'object' } },
    'spec',
  );

const address = {
  repo: about('The name of a registered repository.'),
  package: about("The package's folder in that repository."),
};
const upstream = about(
  'The published revision to clone. Name another, and the package is upgraded to it.',
  map(
    {
      ...address,
      revision: about('Its number. Porch ignores this, so give `workspaceName` too.', { type: 'integer' }),
      workspaceName: about('The workspace in which it was drafted.'),
    },
    'repo',
    'package',
  ),
);
const policies = {
  adoptionPolicy: about(
    'Whether to take over a package that exists already. By default, `adoptNone`.',
    choice('adoptNone', 'adoptExisting'),
  ),
  deletionPolicy: about(
    'When the variant goes, `delete` (the default) proposes to delete its package, and `orphan` leaves it.',
    choice('delete', 'orphan'),
  ),
  labels: about('To filter the fleet by. They are not written into the package.', strings),
  annotations: about('Only a cluster uses these.', strings),
};
const context = {
  data: about('Keys to set.', strings),
  removeKeys: about('Keys to remove.', list(text)),
};
const packageContext = (fields: Fields): Schema =>
  about("Edits to the package's context, the ConfigMap `kptfile.kpt.dev`.", map(fields));
const injector = { ...texts('group', 'version', 'kind'), name: about('The name of an injection source.') };
const injectors = (entry: Schema): Schema =>
  about('Sources for the resources annotated `kpt.dev/config-injection`. The first that fits is used.', list(entry));
const step = KPTFILE_SCHEMA.properties?.pipeline?.properties?.mutators?.items?.properties ?? {};
const pipeline = (entry: Schema): Schema =>
  about("Functions to run before the package's own.", map({ mutators: list(entry), validators: list(entry) }));

const variant = map(
  {
    upstream,
    downstream: about('The package to make and keep up to date.', map(address, 'repo', 'package')),
    ...policies,
    packageContext: packageContext(context),
    pipeline: pipeline(map(step)),
    injectors: injectors(map(injector, 'name')),
  },
  'upstream',
  'downstream',
);

const cel = about(
  'CEL that gives a string. It sees `repoDefault`, `packageDefault`, `upstream`, `target` and, except in `repoExpr`, `repository`. Objects have a `name`, `namespace`, `labels` and `annotations`.',
);
const expressions = about(
  'Entries worked out for each target. They override the fixed ones.',
  list(map({ key: text, keyExpr: cel, value: text, valueExpr: cel })),
);
const template = map({
  downstream: about(
    "By default, the target's repository and the upstream's package name.",
    map({ ...address, repoExpr: cel, packageExpr: cel }),
  ),
  ...policies,
  labelExprs: expressions,
  annotationExprs: expressions,
  packageContext: packageContext({ ...context, dataExprs: expressions, removeKeyExprs: list(cel) }),
  pipeline: pipeline(map({ ...step, configMapExprs: expressions }, 'image')),
  injectors: injectors(map({ ...injector, nameExpr: cel })),
});
const selector = {
  matchLabels: strings,
  matchExpressions: list(
    map(
      { key: text, operator: choice('In', 'NotIn', 'Exists', 'DoesNotExist'), values: list(text) },
      'key',
      'operator',
    ),
  ),
};
const target = map({
  repositories: about(
    'One variant for each repository and package name.',
    list(map({ name: address.repo, packageNames: list(text) }, 'name')),
  ),
  repositorySelector: about('One variant for each repository with these labels.', map(selector)),
  objectSelector: about(
    'One variant for each object of this kind with these labels.',
    map({ ...selector, ...texts('apiVersion', 'kind', 'name') }, 'apiVersion', 'kind'),
  ),
  template: about('What each of these variants is like.', template),
});
const targets = about('Each has one of `repositories`, `repositorySelector` and `objectSelector`.', list(target));

const git = {
  repo: about('An HTTPS, SSH or file address.'),
  branch: about('By default, `main`.'),
  directory: about('The folder that holds the packages. By default, the root.'),
  ...texts('author', 'email'),
  createBranch: flag,
  secretRef: about("One of the server's credentials, or on a cluster a Secret.", map({ name: text }, 'name')),
};
const repository = map(
  {
    ...texts('content', 'description'),
    type: choice('git'),
    deployment: about('Whether what is published here is meant to be deployed.', flag),
    git: map(git, 'repo'),
    sync: map(texts('runOnceAt', 'schedule')),
  },
  'git',
);

/** The fields of Porch's own definitions, so that whatever passes here can be applied to a cluster. */
export const PORCH_SCHEMAS: ReadonlyMap<string, Schema> = new Map([
  ['PackageVariant', about('One package, derived from a blueprint.', object('v1alpha1', variant))],
  [
    'PackageVariantSet',
    about('A variant for each of many targets.', object('v1alpha2', map({ upstream, targets }, 'upstream', 'targets'))),
  ],
  ['Repository', about('A git repository of packages.', object('v1alpha1', repository))],
]);
