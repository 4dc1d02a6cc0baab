import {
  annotationOf,
  type FieldPath,
  groupBy,
  identityOf,
  type LabelSelector,
  mapAt,
  messageOf,
  parseLabelSelector,
  selects,
  stringAt,
  type ValueMap,
} from '@veranda/krm';
import { isBinding, isPolicy } from './admission';

// How policies, bindings and parameters belong together, and where they hold.

export const REPOSITORIES = 'veranda.dev/repositories';
const REPOSITORY_SELECTOR = 'veranda.dev/repository-selector';

/** A policy, with all that decides what it does. */
export interface Policy {
  readonly name: string;
  /** Undefined if bindings name one that does not exist. */
  readonly definition: ValueMap | undefined;
  readonly bindings: readonly ValueMap[];
  readonly parameters: readonly ValueMap[];
}

/** A repository, as far as policies tell one from another. */
export interface Scope {
  readonly name: string;
  readonly deployment: boolean;
  readonly labels: Readonly<Record<string, string>>;
}

export function policiesAmong(objects: readonly ValueMap[]): Policy[] {
  const definitions = new Map(objects.filter(isPolicy).map((it) => [identityOf(it).name, it]));
  const bound = groupBy(objects.filter(isBinding), (it) => stringAt(it, 'spec', 'policyName') ?? '');
  return [...new Set([...definitions.keys(), ...bound.keys()])].sort().map((name) => {
    const policy = { name, definition: definitions.get(name), bindings: bound.get(name) ?? [] };
    const takesAny = mapAt(policy.definition, 'spec', 'paramKind') !== undefined;
    return { ...policy, parameters: takesAny ? objects.filter((it) => isParameterOf(policy, it)) : [] };
  });
}

/** In any namespace, since a binding may take its parameter from that of each resource. */
export function isParameterOf({ definition, bindings }: Omit<Policy, 'parameters'>, object: ValueMap): boolean {
  const wanted = identityOf(mapAt(definition, 'spec', 'paramKind'));
  const { group, kind, name } = identityOf(object);
  if (wanted.group !== group || wanted.kind !== kind) return false;
  const labels = (mapAt(object, 'metadata', 'labels') ?? {}) as Scope['labels'];
  return bindings.some((binding) => {
    const selector = mapAt(binding, 'spec', 'paramRef', 'selector') as LabelSelector | undefined;
    return selector ? selects(selector, labels) : stringAt(binding, 'spec', 'paramRef', 'name') === name;
  });
}

/** With only the bindings that hold for a repository. Naming one includes it even if it deploys nothing. */
export function narrowedTo(scope: Scope, policy: Policy): Policy {
  const holds = (binding: ValueMap): boolean => {
    const own = [policy.definition, binding];
    const lists = own.flatMap((it) => annotationOf(it, REPOSITORIES) ?? []);
    return (
      (lists.length > 0 ? lists.every((list) => namesIn(list).includes(scope.name)) : scope.deployment) &&
      own.every((it) => selectorOf(it)({ ...scope.labels }))
    );
  };
  // A slip in an annotation must not switch a policy off.
  const isUnclear = (binding: ValueMap): boolean =>
    [policy.definition, binding].some((it) => it && narrowingFaults(it).length > 0);
  return { ...policy, bindings: policy.bindings.filter((it) => (isUnclear(it) ? scope.deployment : holds(it))) };
}

export function isInForce({ definition, bindings }: Policy): boolean {
  return definition !== undefined && bindings.length > 0;
}

export function narrowingFaults(object: ValueMap): { path: FieldPath; message: string }[] {
  const fault = (key: string, message: string): { path: FieldPath; message: string }[] => [
    { path: ['metadata', 'annotations', key], message },
  ];
  const keys = Object.keys(mapAt(object, 'metadata', 'annotations') ?? {});
  const unknown = keys.find(
    (key) => key.startsWith('veranda.dev/') && ![REPOSITORIES, REPOSITORY_SELECTOR].includes(key),
  );
  if (unknown)
    return fault(unknown, `\`${unknown}\` means nothing here. Use \`${REPOSITORIES}\` or \`${REPOSITORY_SELECTOR}\`.`);
  if (keys.includes(REPOSITORIES) && namesIn(annotationOf(object, REPOSITORIES) ?? '').length === 0)
    return fault(REPOSITORIES, 'Name repositories in one string, separated by commas, or remove this annotation.');
  try {
    selectorOf(object);
    return [];
  } catch (error) {
    return fault(REPOSITORY_SELECTOR, messageOf(error));
  }
}

export function namesIn(list: string): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

function selectorOf(object: ValueMap | undefined): ReturnType<typeof parseLabelSelector> {
  return parseLabelSelector(annotationOf(object, REPOSITORY_SELECTOR) ?? '');
}
