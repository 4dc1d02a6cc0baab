// Writes the snapshot of the built-in Kubernetes schemas. Needs etcd and kube-apiserver on PATH.
import { writeFileSync } from 'node:fs';
import { readFromApiServer, startApiServer } from '@veranda/testing';

interface GroupVersionKind {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

interface Definition {
  readonly [keyword: string]: unknown;
  readonly $ref?: string;
  readonly allOf?: readonly Definition[];
  readonly oneOf?: readonly Definition[];
  readonly properties?: Record<string, Definition>;
  readonly additionalProperties?: Definition;
  readonly items?: Definition;
}

interface OpenApiDocument {
  readonly paths?: Record<string, Record<string, { 'x-kubernetes-group-version-kind'?: GroupVersionKind }>>;
  readonly components?: { readonly schemas?: Record<string, Definition> };
}

const KEPT_KEYWORDS = [
  'type',
  'required',
  'enum',
  'x-kubernetes-list-type',
  'x-kubernetes-list-map-keys',
  'x-kubernetes-patch-merge-key',
  'x-kubernetes-group-version-kind',
];

function compact(definition: Definition): Definition {
  const { properties, additionalProperties, items, allOf, oneOf } = definition;
  const reference = definition.$ref ?? allOf?.[0]?.$ref;
  if (reference) return { $ref: reference.replace('#/components/schemas/', '#/definitions/') };
  // Only Quantity and IntOrString offer a choice of types.
  if (oneOf) return { 'x-kubernetes-int-or-string': true };
  return {
    ...Object.fromEntries(KEPT_KEYWORDS.map((keyword) => [keyword, definition[keyword]])),
    // The server also lists Go's zero values as defaults, which say nothing.
    default: (typeof definition.default !== 'object' && definition.default) || undefined,
    properties: properties && Object.fromEntries(sorted(properties).map(([key, child]) => [key, compact(child)])),
    additionalProperties: additionalProperties && compact(additionalProperties),
    items: items && compact(items),
  };
}

/** `group/Kind` to whether it is cluster-scoped: a namespaced kind has a route under a namespace. */
function scopesOf(documents: readonly OpenApiDocument[]): Record<string, boolean> {
  const scopes: Record<string, boolean> = {};
  for (const [route, operations] of documents.flatMap(({ paths }) => Object.entries(paths ?? {}))) {
    const served = (operations.post ?? operations.get)?.['x-kubernetes-group-version-kind'];
    if (!served || route.includes('{name}')) continue;
    const key = `${served.group}/${served.kind}`;
    scopes[key] = (scopes[key] ?? true) && !route.includes('{namespace}');
  }
  return scopes;
}

function sorted<T>(record: Record<string, T>): [string, T][] {
  return Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** One entry a line, so that a new Kubernetes version gives a readable diff. */
function lines(record: Record<string, unknown>): string {
  const entries = sorted(record).map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
  return `{\n${entries.join(',\n')}\n}`;
}

function write(name: string, text: string): void {
  writeFileSync(new URL(`../packages/krm/src/schemas/${name}`, import.meta.url), `${text}\n`);
}

const server = await startApiServer();
try {
  const read = async <T>(path: string): Promise<T> => JSON.parse(await readFromApiServer(server, path));
  const { gitVersion } = await read<{ gitVersion: string }>('/version');
  const index = await read<{ paths: Record<string, { serverRelativeURL: string }> }>('/openapi/v3');
  const groupVersions = sorted(index.paths).filter(([path]) => /^(api|apis\/[^/]+)\/v\w+$/.test(path));
  const documents = await Promise.all(groupVersions.map(([, entry]) => read<OpenApiDocument>(entry.serverRelativeURL)));
  const definitions = documents
    .flatMap(({ components }) => Object.entries(components?.schemas ?? {}))
    .map(([name, definition]) => [name, compact(definition)]);
  const info = JSON.stringify({ title: 'Kubernetes', version: gitVersion });
  write('kubernetes.generated.json', `{"info":${info},"definitions":${lines(Object.fromEntries(definitions))}}`);
  write('cluster-scoped.generated.json', lines(scopesOf(documents)));
} finally {
  await server.stop();
}
