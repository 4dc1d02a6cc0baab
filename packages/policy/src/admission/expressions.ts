import {
  CompileError,
  check,
  compile,
  DYN,
  type Functions,
  formatType,
  Library,
  noOverload,
  type Program,
  parse,
  record,
  STANDARD,
  type Type,
} from '@veranda/cel';
import { once } from '@veranda/krm';
import { ADDRESSES } from './libraries/addresses';
import { NAMED_FORMATS } from './libraries/formats';
import { LISTS } from './libraries/lists';
import { QUANTITIES } from './libraries/quantities';
import { STRINGS } from './libraries/strings';
import { URLS } from './libraries/urls';
import { VERSIONS } from './libraries/versions';

/** Only for the checker. None of them runs, since `authorizer` is never known. */
const AUTHORIZATION: Functions = Object.fromEntries(
  [
    'Authorizer.path(string): PathCheck',
    'Authorizer.group(string): GroupCheck',
    'Authorizer.serviceAccount(string, string): Authorizer',
    'GroupCheck.resource(string): ResourceCheck',
    ...['subresource', 'namespace', 'name', 'fieldSelector', 'labelSelector'].map(
      (name) => `ResourceCheck.${name}(string): ResourceCheck`,
    ),
    'PathCheck.check(string): Decision',
    'ResourceCheck.check(string): Decision',
    'Decision.allowed(): bool',
    'Decision.errored(): bool',
    'Decision.reason(): string',
    'Decision.error(): string',
  ].map((signature) => [signature, noOverload]),
);

export const library = once(
  () => new Library(STANDARD, STRINGS, LISTS, QUANTITIES, VERSIONS, ADDRESSES, URLS, NAMED_FORMATS, AUTHORIZATION),
);

const KIND = record('GroupVersionKind', { group: 'string', version: 'string', kind: 'string' });
const RESOURCE = record('GroupVersionResource', { group: 'string', version: 'string', resource: 'string' });

const ALWAYS_DECLARED: Readonly<Record<string, Type>> = {
  object: DYN,
  oldObject: DYN,
  request: record('AdmissionRequest', {
    kind: KIND,
    resource: RESOURCE,
    subResource: 'string',
    requestKind: KIND,
    requestResource: RESOURCE,
    requestSubResource: 'string',
    name: 'string',
    namespace: 'string',
    operation: 'string',
    userInfo: record('UserInfo', {
      username: 'string',
      uid: 'string',
      groups: 'list(string)',
      extra: 'map(string, list(string))',
    }),
    dryRun: 'bool',
    options: 'dyn',
  }),
  namespaceObject: record('Namespace', {
    metadata: record('NamespaceMetadata', {
      name: 'string',
      generateName: 'string',
      namespace: 'string',
      labels: 'map(string, string)',
      annotations: 'map(string, string)',
      UID: 'string',
      creationTimestamp: 'timestamp',
      deletionGracePeriodSeconds: 'int',
      deletionTimestamp: 'timestamp',
      generation: 'int',
      resourceVersion: 'string',
      finalizers: 'list(string)',
    }),
    spec: record('NamespaceSpec', { finalizers: 'list(string)' }),
    status: record('NamespaceStatus', { conditions: 'list(dyn)', phase: 'string' }),
  }),
};

const AUTHORIZER = record('Authorizer', { requestResource: 'ResourceCheck' });

/** What an expression may name besides the request. */
export interface Scope {
  readonly hasParams: boolean;
  readonly hasAuthorizer: boolean;
  readonly variables: ReadonlyMap<string, Type>;
}

export interface Expression {
  readonly source: string;
  readonly type: Type;
  readonly program: Program;
}

/** Gives a fault in words if the expression is not valid, or its type is not among those `wanted`. */
export function compileExpression(source: string, scope: Scope, wanted: readonly string[]): Expression | string {
  if (source.trim() === '') return 'This expression is empty. Write one.';
  try {
    const tree = parse(source);
    const type = check(tree, library(), {
      ...ALWAYS_DECLARED,
      ...(scope.hasParams && { params: DYN }),
      ...(scope.hasAuthorizer && { authorizer: AUTHORIZER }),
      variables: { name: '`variables`', of: [], field: (name) => scope.variables.get(name) },
    });
    if (wanted.length === 0 || wanted.includes(type.name)) return { source, type, program: compile(tree, library()) };
    const remedy = wanted[0] === 'bool' ? 'Compare it with something, as in `== true`' : 'Wrap it in string()';
    return `This must give a ${wanted[0]}, not ${formatType(type)}. ${remedy}.`;
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const remedy = error.message.endsWith('`params`') ? ' Give the policy a `paramKind`.' : '';
    return `This is not valid CEL, ${error.locatedIn(source)}.${remedy}`;
  }
}
