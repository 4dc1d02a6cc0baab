import {
  type FieldPath,
  fingerprint,
  identityKey,
  identityLabel,
  identityOf,
  isScalar,
  stringAt,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { builtResources } from '@veranda/render';
import { digestOf } from '@veranda/store';
import { isPolicy, type Violation, violationsOf } from './admission';

/** One field of one resource that a policy objects to. */
export interface Breach extends Pick<Violation, 'policy' | 'verdict' | 'operation' | 'message' | 'isNew'> {
  readonly resource: ValueMap;
  readonly path: FieldPath;
  /** The values of the resource, as it is or was, that the message seems to quote. */
  readonly quotes: readonly string[];
  /** Names it and its content, wherever the resource is deployed. */
  readonly id: string;
}

/** Without `before`, all resources are judged as if they were created. */
export function breachesIn(
  objects: readonly ValueMap[],
  before: string | undefined,
  after: string,
  isPartial: boolean,
): Breach[] {
  const [was, now] = [builtResources(before ?? ''), builtResources(after)];
  const earlier = new Map(was.map((it) => [identityKey(identityOf(it)), it]));
  return violationsOf(objects, was, now, { all: before === undefined, isPartial }).flatMap((violation) => {
    const { policy, verdict, operation, message, isNew, newPaths, rule, index, paths } = violation;
    const resource = (operation === 'DELETE' ? was : now)[index] ?? {};
    const identity = identityOf(resource);
    // The same field of each container is a finding of its own. Other fields only tell why.
    const [first = []] = paths;
    const alike = paths.filter((path) => shapeOf(path) === shapeOf(first));
    const reasons = paths.filter((path) => !alike.includes(path) && isScalar(valueAt(resource, path)));
    const definition = objects.find((it) => isPolicy(it) && identityOf(it).name === policy);
    const validation = valueAt(definition, ['spec', 'validations', rule]);
    const fixed = stringAt(validation, 'message')?.trim();
    const versions = fixed && message.endsWith(fixed) ? [] : [resource, earlier.get(identityKey(identity)) ?? {}];
    const quotes = versions.flatMap(textsIn).filter((it) => it !== '' && message.includes(it));
    return (alike.length > 0 ? alike : [first]).map((path): Breach => {
      // Whoever sees the name could try guesses at a secret against it.
      const values = identity.kind === 'Secret' ? [] : [path, ...reasons].map((it) => valueAt(resource, it) ?? null);
      const id = digestOf([
        policy,
        stringAt(validation, 'expression') ?? '',
        operation,
        identityLabel(identity),
        namedSteps(resource, path),
        fingerprint(values),
      ]);
      return {
        policy,
        verdict,
        operation,
        message,
        isNew: isNew && paths.indexOf(path) < Math.max(newPaths, 1),
        resource,
        path,
        quotes,
        id,
      };
    });
  });
}

function textsIn(value: Value): string[] {
  return typeof value === 'object' ? Object.values(value ?? {}).flatMap(textsIn) : [String(value)];
}

function shapeOf(path: FieldPath): string {
  return path.slice(path.findLastIndex((step) => typeof step === 'number') + 1).join('.');
}

/** An entry of a list goes by its name, so that moving it changes nothing. */
function namedSteps(resource: ValueMap, path: FieldPath): string {
  return fingerprint(
    path.map((step, at) => (typeof step === 'number' && valueAt(resource, [...path.slice(0, at + 1), 'name'])) || step),
  );
}
