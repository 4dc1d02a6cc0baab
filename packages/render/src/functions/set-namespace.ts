import {
  annotationOf,
  type FieldPath,
  identityOf,
  isClusterScoped,
  isLocalConfig,
  listAt,
  mapAt,
  stringAt,
  UPSTREAM_IDENTIFIER,
  type ValueMap,
} from '@veranda/krm';
import { configSchema, requireConfig, text } from '../toolkit/config';
import {
  type BuiltInFunction,
  type FunctionCall,
  type FunctionConfig,
  FunctionError,
  type Item,
  type Source,
} from '../toolkit/contract';
import { dependencyOn, followDependencies } from '../toolkit/dependencies';
import { FIELD_SPECS_SCHEMA, type FieldSpec, fieldsNamedBy, readFieldSpecs } from '../toolkit/field-specs';
import { readSetting } from '../toolkit/settings';
import { tagIsBefore } from '../toolkit/tags';
import { CONTEXT_NAME } from './package-context';

const OWN_NAMESPACE = ['metadata', 'namespace'];
const REFERENCES: readonly FieldSpec[] = [
  { version: 'v1', kind: 'Namespace', path: 'metadata/name' },
  { kind: 'CustomResourceDefinition', path: 'spec/conversion/webhook/clientConfig/service/namespace' },
];

const settings = {
  namespace: text('The namespace to move resources to.'),
  namespaceMatcher: text('Change only this namespace.'),
};

export const setNamespace: BuiltInFunction = {
  name: 'set-namespace',
  description: 'Moves resources, and the references to them, into a namespace.',
  configSchema: configSchema({
    data: { type: 'object', properties: settings, additionalProperties: true },
    ...settings,
    additionalNamespaceFields: FIELD_SPECS_SCHEMA,
    fieldSpecs: FIELD_SPECS_SCHEMA,
  }),
  run(call): void {
    const early = tagIsBefore(call.tag, '0.3.0');
    const config = requireConfig(call, 'ConfigMap', 'SetNamespace', ...(early ? ['SetNamespaceConfig'] : []));
    const namespace = readNamespace(config);
    if (early) setEverywhere(call, config, namespace);
    else moveNamespaces(call, config, namespace);
  },
};

function readNamespace(config: FunctionConfig): Source {
  const isContext = identityOf(config.value).name === CONTEXT_NAME && config.data.has('name');
  const source = readSetting(config, isContext ? 'name' : 'namespace');
  if (source.value !== '') return source;
  throw new FunctionError(`The config has no \`${source.name}\`. Name the namespace to move resources to.`, source.at);
}

/** Up to v0.2: every resource that is not known to be cluster-scoped, local config included. */
function setEverywhere({ items }: FunctionCall, config: FunctionConfig, namespace: Source): void {
  const extra = readFieldSpecs(config, 'additionalNamespaceFields');
  for (const item of items) {
    const { before } = item;
    const paths = [
      ...(scopeOf(before) === true || !before.metadata ? [] : [OWN_NAMESPACE]),
      ...references(before),
      ...subjects(before, 'name').filter((path) => stringAt(before, ...path.slice(0, -1), 'name') === 'default'),
      ...fieldsNamedBy(extra, before),
    ];
    for (const path of paths) item.set(path, namespace.value, namespace);
  }
}

function moveNamespaces(call: FunctionCall, config: FunctionConfig, namespace: Source): void {
  // Packages that say v0.4 were written when it stood for v0.4.1.
  const newest = call.tag !== 'v0.4' && !tagIsBefore(call.tag, '0.4.2');
  const matcher = newest ? readSetting(config, 'namespaceMatcher').value : '';
  const items = call.items.filter(({ before }) => !isLocalConfig(before));
  if (newest && matcher === '' && warnOfSeveralOrigins(call, items)) return;
  const moved = new Set<string>();
  let count = 0;
  for (const item of items) {
    const { before } = item;
    const bound = newest && before.kind === 'RoleBinding' ? [] : subjects(before, 'namespace');
    for (const path of [...(isNamespaced(before) ? [OWN_NAMESPACE] : []), ...references(before), ...bound]) {
      const old = stringAt(before, ...path) || 'default';
      const recorded = path[0] === 'metadata' ? recordedNamespace(before) : undefined;
      if (matcher !== '' && matcher !== old && matcher !== recorded) continue;
      if (path === OWN_NAMESPACE) moved.add(dependencyOn({ ...identityOf(before), namespace: old }));
      if (stringAt(before, ...path) !== namespace.value) count++;
      item.set(path, namespace.value, namespace);
    }
  }
  for (const item of items) followDependencies(item, moved, (segments) => segments.with(2, namespace.value), namespace);
  call.report({ severity: 'info', message: `Set the namespace to "${namespace.value}"; fields changed: ${count}.` });
}

function warnOfSeveralOrigins({ report }: FunctionCall, items: readonly Item[]): boolean {
  const origins = new Set(items.flatMap(({ before }) => recordedNamespace(before) ?? []));
  if (origins.size < 2) return false;
  const message = `Nothing was changed, because the resources come from several namespaces: ${[...origins].join(', ')}. Name the one to move in \`namespaceMatcher\`.`;
  report({ severity: 'warning', message });
  return true;
}

/** A kind that the cluster does not have built in is taken at its word. */
function isNamespaced(resource: ValueMap): boolean {
  return !(scopeOf(resource) ?? identityOf(resource).namespace === '');
}

function scopeOf(resource: ValueMap): boolean | undefined {
  return isClusterScoped(stringAt(resource, 'apiVersion') ?? '', stringAt(resource, 'kind') ?? '');
}

function references(resource: ValueMap): FieldPath[] {
  const isApiService = resource.kind === 'APIService' && mapAt(resource, 'spec', 'service') !== undefined;
  return isApiService ? [['spec', 'service', 'namespace']] : fieldsNamedBy(REFERENCES, resource);
}

/** The namespace fields of a binding's subjects that have `key`. */
function subjects(resource: ValueMap, key: string): FieldPath[] {
  if (resource.kind !== 'RoleBinding' && resource.kind !== 'ClusterRoleBinding') return [];
  return listAt(resource, 'subjects').flatMap((subject, index) =>
    stringAt(subject, key) === undefined ? [] : [['subjects', index, 'namespace']],
  );
}

/** The namespace that a resource had, or was, when its package was cloned. */
function recordedNamespace(resource: ValueMap): string | undefined {
  const [, kind, namespace, name] = annotationOf(resource, UPSTREAM_IDENTIFIER)?.split('|') ?? [];
  if (kind === 'Namespace') return name;
  return isNamespaced(resource) ? namespace : undefined;
}
