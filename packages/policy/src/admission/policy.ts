import { DYN, type Type } from '@veranda/cel';
import { type FieldPath, fingerprint, listAt, mapAt, stringAt, type Value, type ValueMap } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import { compileExpression, type Expression } from './expressions';

export interface PolicyFault {
  path: FieldPath;
  message: string;
}

export interface Validation {
  readonly test: Expression;
  readonly message: string;
  readonly messageExpression: Expression | undefined;
}

/** A policy's expressions. It can be run only if it has no faults. */
export interface CompiledPolicy {
  readonly faults: readonly PolicyFault[];
  readonly variables: ReadonlyMap<string, Expression>;
  readonly conditions: readonly Expression[];
  readonly validations: readonly Validation[];
  readonly annotations: readonly Expression[];
}

const API_VERSION = /^admissionregistration\.k8s\.io\/v1(beta1)?$/;

function isKind(object: Value, kind: string): boolean {
  return stringAt(object, 'kind') === kind && API_VERSION.test(stringAt(object, 'apiVersion') ?? '');
}

export function isPolicy(object: Value): boolean {
  return isKind(object, 'ValidatingAdmissionPolicy');
}

export function isBinding(object: Value): boolean {
  return isKind(object, 'ValidatingAdmissionPolicyBinding');
}

const compiled = new LRUCache<string, CompiledPolicy>({
  maxSize: 4_000_000,
  sizeCalculation: (_policy, key) => key.length,
});

export function compilePolicy(policy: ValueMap): CompiledPolicy {
  const key = fingerprint(policy.spec);
  const result = compiled.get(key) ?? compileSpec(policy.spec);
  compiled.set(key, result);
  return result;
}

function compileSpec(spec: Value | undefined): CompiledPolicy {
  const faults: PolicyFault[] = [];
  const types = new Map<string, Type>();
  const hasParams = mapAt(spec, 'paramKind') !== undefined;
  const at = (path: FieldPath, ...wanted: string[]): Expression | undefined => {
    const scope = { hasParams, hasAuthorizer: path.at(-1) !== 'messageExpression', variables: types };
    const result = compileExpression(stringAt(spec, ...path) ?? '', scope, wanted);
    if (typeof result !== 'string') return result;
    faults.push({ path: ['spec', ...path], message: result });
    return undefined;
  };
  const each = <T>(list: string, read: (index: number, entry: Value) => T | undefined): T[] =>
    listAt(spec, list).flatMap((entry, index) => read(index, entry) ?? []);

  // The order matters: each sees only the variables that are declared by then.
  const conditions = each('matchConditions', (index) => at(['matchConditions', index, 'expression'], 'bool'));
  const variables = new Map<string, Expression>();
  for (const [index, entry] of listAt(spec, 'variables').entries()) {
    const [name, expression] = [stringAt(entry, 'name') ?? '', at(['variables', index, 'expression'])];
    types.set(name, declared(expression?.type ?? DYN));
    if (expression) variables.set(name, expression);
  }
  const validations = each('validations', (index, entry): Validation | undefined => {
    const test = at(['validations', index, 'expression'], 'bool');
    const messageExpression = stringAt(entry, 'messageExpression')
      ? at(['validations', index, 'messageExpression'], 'string')
      : undefined;
    const message = stringAt(entry, 'message')?.trim() || `failed expression: ${test?.source.trim()}`;
    return test && { test, message, messageExpression };
  });
  const annotations = each('auditAnnotations', (index) =>
    at(['auditAnnotations', index, 'valueExpression'], 'string', 'null_type'),
  );
  return { faults, variables, conditions, validations, annotations };
}

const KEPT_TYPES = new Set('bool bytes double duration int list map null_type string timestamp uint'.split(' '));

/** A variable keeps its type only if that is one of CEL's own. */
function declared({ name, of }: Type): Type {
  return KEPT_TYPES.has(name) ? { name, of: of.map(declared) } : DYN;
}
