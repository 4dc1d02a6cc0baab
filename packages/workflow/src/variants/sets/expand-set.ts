import { createHash } from 'node:crypto';
import {
  type FieldPath,
  identityOf,
  isMap,
  type Problem,
  selects,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import type { PackageAddress } from '../../catalog/revision';
import { type ControlObject, labelsOf, problemAt, specOf } from '../objects/control-object';
import { variantFaults } from '../objects/spec-rules';
import { addressOf, type SetSpec, type SetTarget, type Upstream, type VariantSpec } from '../objects/specs';
import { compile, ExpressionError, type Scope } from './expressions';
import { fillTemplate, originOf } from './fill-template';
import { PINS, readPins, readRemoved } from './pins';

export const BAD_TEMPLATE = 'bad-template';

const MOST_MEMBERS = 10_000;

interface Match {
  readonly defaults: PackageAddress;
  readonly target: Scope[string];
  readonly label: string;
}

export interface Expansion {
  readonly members: ReadonlyMap<string, VariantSpec>;
  readonly problems: readonly Problem[];
  /** The targets for which the template fails. */
  readonly failed: readonly string[];
}

/** The variants of a valid set. A target for which the template fails costs only its own variant. */
export function expandSet(set: ControlObject, objects: ReadonlyMap<string, ControlObject>): Expansion {
  const { upstream, targets } = specOf<SetSpec>(set);
  const refusal = (path: FieldPath, message: string): Expansion => ({
    members: new Map(),
    problems: [problemAt(set, path, 'bad-set', message)],
    failed: [],
  });
  const pins = readPins(set.value);
  if (!pins)
    return refusal(
      ['metadata', 'annotations', PINS],
      'Write each pin on a line of its own, as `<variant> <revision> <workspace>`.',
    );
  const matches = targets.map((target) => matchesOf(target, upstream, objects));
  if (matches.flat().length > MOST_MEMBERS)
    return refusal(['spec', 'targets'], `A set may yield ${MOST_MEMBERS} variants. Split it.`);

  const removed = new Set(readRemoved(set.value));
  const members = new Map<string, VariantSpec>();
  const failures = new Map<string, { path: FieldPath; message: string; labels: string[] }>();
  const fail = (path: FieldPath, message: string, ...labels: string[]): void => {
    const failure = failures.get(path.join('\0')) ?? { path, message, labels: [] };
    failures.set(path.join('\0'), failure);
    failure.labels.push(...labels);
  };
  const repositoryScope = (name: string): Scope => {
    const repository = objects.get(`Repository/${name}`);
    return repository ? { repository: exposed(repository.value) } : {};
  };
  const upstreamRevision = exposed({
    metadata: {
      name: [upstream.repo, ...upstream.package.split('/'), upstream.workspaceName ?? `v${upstream.revision}`].join(
        '.',
      ),
    },
  });

  for (const [index, { template = {} }] of targets.entries()) {
    const at = ['spec', 'targets', index, 'template'];
    const attempt = (work: () => void, ...labels: string[]): boolean => {
      try {
        work();
        return true;
      } catch (error) {
        if (!(error instanceof ExpressionError)) throw error;
        fail([...at, ...error.path], error.message, ...labels);
        return false;
      }
    };
    // A mistake shows even while nothing is selected.
    const compiled = expressionsIn(valueAt(set.value, at), []).map(([source, path]) =>
      attempt(() => compile(source, path)),
    );
    for (const { defaults, target, label } of compiled.includes(false) ? [] : (matches[index] ?? [])) {
      attempt(() => {
        const filled = fillTemplate(template, defaults, { target, upstream: upstreamRevision }, repositoryScope);
        const name = memberName(set.name, filled.downstream);
        if (removed.has(name)) return;
        const spec = { ...filled, upstream: { ...upstream, ...pins.get(name) } };
        const [fault] = variantFaults(spec);
        if (fault) throw new ExpressionError(originOf(fault.path, valueAt(set.value, at)), fault.message);
        // Of two targets for one package the last wins, as in Porch; two packages must not hide each other.
        const namesake = members.get(name)?.downstream;
        if (namesake && addressOf(namesake) !== addressOf(spec.downstream)) {
          throw new ExpressionError(
            ['downstream'],
            `${addressOf(namesake)} and ${addressOf(spec.downstream)} would share the variant name ${name}. Rename one.`,
          );
        }
        members.set(name, spec);
      }, label);
    }
  }
  const problems = [...failures.values()].map(({ path, message, labels: [first, ...others] }) => {
    const whom = first === undefined ? '' : `For ${first}${others.length > 0 ? ` and ${others.length} more` : ''}: `;
    return problemAt(set, path, BAD_TEMPLATE, whom + message);
  });
  return {
    members,
    problems,
    failed: [...failures.values()].flatMap(({ path, labels }) => labels.map((label) => `${path[2]} ${label}`)),
  };
}

function matchesOf(
  { repositories, repositorySelector, objectSelector }: SetTarget,
  upstream: Upstream,
  objects: ReadonlyMap<string, ControlObject>,
): Match[] {
  if (repositories) {
    return repositories.flatMap(({ name: repo, packageNames }) =>
      (packageNames?.length ? packageNames : [upstream.package]).map((name) => {
        const defaults = { repo, package: name };
        return { defaults, target: defaults, label: addressOf(defaults) };
      }),
    );
  }
  const isCandidate = ({ role, value }: ControlObject): boolean =>
    objectSelector
      ? value.apiVersion === objectSelector.apiVersion && value.kind === objectSelector.kind
      : role === 'repository';
  return [...objects.values()]
    .filter(
      (object) => isCandidate(object) && selects(objectSelector ?? repositorySelector ?? {}, labelsOf(object.value)),
    )
    .map(({ name, value }) => ({
      defaults: { repo: name, package: upstream.package },
      target: exposed(value),
      label: name,
    }));
}

/** All that Porch lets an expression see of an object. */
function exposed(value: ValueMap): Scope[string] {
  const { name, namespace } = identityOf(value);
  return {
    name,
    namespace: namespace || 'default',
    labels: labelsOf(value, 'labels'),
    annotations: labelsOf(value, 'annotations'),
  };
}

const USERS_MAPS = ['labels', 'annotations', 'data', 'configMap'];

function expressionsIn(value: Value | undefined, path: FieldPath): [source: string, path: FieldPath][] {
  if (typeof value === 'string')
    return String(path.at(-1)).endsWith('Expr') || path.at(-2) === 'removeKeyExprs' ? [[value, path]] : [];
  const children = Array.isArray(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return children.flatMap(([step, child]) =>
    USERS_MAPS.includes(String(step)) ? [] : expressionsIn(child, [...path, step]),
  );
}

/** Porch's name, except that a folder's slash, which no object's name may hold, becomes a hyphen. */
function memberName(set: string, { repo, package: path }: PackageAddress): string {
  const name = `${set}-${repo}-${path.replaceAll('/', '-')}`;
  return name.length > 63 ? `${name.slice(0, 54)}-${createHash('sha1').update(name).digest('hex').slice(0, 8)}` : name;
}
