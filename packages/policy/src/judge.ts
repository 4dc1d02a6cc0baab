import {
  type FieldPath,
  type Files,
  fingerprint,
  identityLabel,
  identityOf,
  isScalar,
  textOf,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { builtResources, type FieldPlace, placerIn } from '@veranda/render';
import { digestOf } from '@veranda/store';
import { likelyOrigins } from '@veranda/targets';
import { type Violation, violationsOf } from './admission';

// Tasks that parse built output, and may therefore run on another thread.

/** One field of one resource that a policy objects to. */
export interface Breach extends Pick<Violation, 'policy' | 'verdict' | 'operation' | 'message' | 'isNew'> {
  readonly resource: ValueMap;
  readonly path: FieldPath;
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
  return violationsOf(objects, was, now, { all: before === undefined, isPartial }).flatMap((violation) => {
    const { policy, verdict, operation, message, isNew, newPaths, rule, index, paths } = violation;
    const resource = (operation === 'DELETE' ? was : now)[index] ?? {};
    const identity = identityOf(resource);
    // The same field of each container is a finding of its own. Other fields only tell why.
    const [first = []] = paths;
    const alike = paths.filter((path) => shapeOf(path) === shapeOf(first));
    return (alike.length > 0 ? alike : [first]).map((path): Breach => {
      // Whoever sees the name could try guesses at a secret against it.
      const value = identity.kind === 'Secret' ? null : valueAt(resource, path);
      const id = digestOf([
        policy,
        String(rule),
        operation,
        identityLabel(identity),
        namedSteps(resource, path),
        fingerprint(value),
      ]);
      return {
        policy,
        verdict,
        operation,
        message,
        isNew: isNew && paths.indexOf(path) < Math.max(newPaths, 1),
        resource,
        path,
        id,
      };
    });
  });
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

/** The line to change for each field, among the files that its target is built from. */
export function placesOfFields(inputs: Files, fields: readonly Pick<Breach, 'resource' | 'path'>[]): FieldPlace[] {
  // A tag in `images`, or a chart's value, holds only a part of the field, or holds it under another name.
  const placeOf = placerIn(inputs, (resource, path) => {
    const value = valueAt(resource, path);
    if (!isScalar(value)) return undefined;
    const definesOthers = (text = ''): boolean =>
      text.split(/\r?\n/).includes(`kind: ${resource.kind}`) && !text.includes('{{');
    const settings = new Map([...inputs].filter(([, file]) => !definesOthers(textOf(file))));
    const isTemplate = ({ file, line }: FieldPlace): boolean =>
      /\{\{/.test(textOf(inputs.get(file))?.split('\n')[line - 1] ?? '');
    return likelyOrigins(settings, { resource, path, value }).find((origin) => !isTemplate(origin));
  });
  const [outermost = ''] = inputs.keys();
  return fields.map(({ resource, path }) => {
    const { file, line } = placeOf(resource, { code: 'wrong-value', path });
    return { file: file || outermost, line };
  });
}
