import { createHash } from 'node:crypto';
import {
  append,
  type Files,
  fingerprint,
  formatProblem,
  groupBy,
  isError,
  type Problem,
  readPackage,
  remembered,
  stringAt,
  VerandaError,
} from '@veranda/krm';
import { natural } from '../../basics/words';
import type { PackageAddress, Revision } from '../../catalog/revision';
import { checkObject } from '../objects/check-object';
import { type ControlObject, controlObject, labelsOf, problemAt, specOf } from '../objects/control-object';
import { addressOf, type Strings, type VariantSpec } from '../objects/specs';
import { expandSet } from '../sets/expand-set';
import { downstreamOf } from './observed-state';

export interface Variant {
  readonly name: string;
  /** The PackageVariant, or the set that yields this one. */
  readonly object: ControlObject;
  readonly labels: Strings;
  /** With a fault, it may hold no more than the two addresses. */
  readonly spec: VariantSpec;
  /** The objects that its injectors name. */
  readonly sources: readonly ControlObject[];
  /** Why it cannot be acted on. */
  readonly fault: string | undefined;
  /** Changes with all that decides its package's content. */
  readonly digest: string;
}

/** What the control repository asks for. */
export interface DesiredState {
  readonly objects: ReadonlyMap<string, ControlObject>;
  /** By name, in that order. */
  readonly variants: ReadonlyMap<string, Variant>;
  /** By key, the variants that an object yields, is injected into, or holds the packages of. */
  readonly dependants: ReadonlyMap<string, readonly Variant[]>;
  /** By key, the first problem of each object whose spec cannot be read. */
  readonly invalid: ReadonlyMap<string, string | undefined>;
  readonly problemsOf: ReadonlyMap<string, readonly Problem[]>;
  /** By the key of a set, the targets for which its template fails. */
  readonly failedTargets: ReadonlyMap<string, readonly string[]>;
}

type Candidate = Pick<Variant, 'name' | 'object' | 'spec'>;

export const readDesiredState = remembered(read);

export function requireVariant({ variants }: DesiredState, name: string): Variant {
  const variant = variants.get(name);
  if (variant) return variant;
  throw new VerandaError('not-found', 'no-such-variant', `There is no variant "${name}".`);
}

/** The variant that looks after a revision's package. */
export function variantOf(
  { dependants }: DesiredState,
  { repository, stored, siblings }: Revision,
): Variant | undefined {
  const { owner } = downstreamOf(siblings);
  return dependants
    .get(`Repository/${repository.settings.name}`)
    ?.find(({ name, spec }) => name === owner && spec.downstream.package === stored.package);
}

export function requireObject({ objects }: DesiredState, key: string): ControlObject {
  const object = objects.get(key);
  if (object) return object;
  throw new VerandaError('not-found', 'no-such-object', `There is no ${key}. It may have been deleted.`);
}

function read(files: Files): DesiredState {
  const reading = readPackage(files);
  const unreadable = reading.problems.filter(isError);
  const objects = new Map<string, ControlObject>();
  const problemsOf = new Map<string, Problem[]>();
  const report = ({ key }: ControlObject, problems: readonly Problem[]): void => {
    if (problems.length > 0) problemsOf.set(key, [...(problemsOf.get(key) ?? []), ...problems]);
  };
  for (const object of reading.resources.map(controlObject)) {
    const twin = objects.get(object.key);
    if (twin) {
      const message = `${object.key} is also in ${twin.file}. Remove one.`;
      report(twin, [problemAt(object, ['metadata', 'name'], 'duplicate-object', message)]);
    } else {
      objects.set(object.key, object);
      report(object, checkObject(object));
    }
  }

  const invalid = new Map([...problemsOf].map(([key, [first]]) => [key, first && formatProblem(first)]));
  const failedTargets = new Map<string, readonly string[]>();
  const candidates = [...objects.values()].flatMap((object): Candidate[] => {
    if (object.role === 'variant')
      return [{ name: object.name, object, spec: invalid.has(object.key) ? bareSpec(object) : specOf(object) }];
    if (object.role !== 'set' || invalid.has(object.key)) return [];
    const { members, problems, failed } = expandSet(object, objects);
    failedTargets.set(object.key, failed);
    report(object, problems);
    return [...members].map(([name, spec]) => ({ name, object, spec }));
  });

  const clashes = findClashes(candidates);
  for (const [object, message] of new Map([...clashes].map(([candidate, text]) => [candidate.object, text]))) {
    report(object, [
      problemAt(object, ['spec', object.role === 'set' ? 'targets' : 'downstream'], 'rival-variants', message),
    ]);
  }
  const byName = groupBy(objects.values(), ({ name }) => name);
  const complete = (candidate: Candidate): Variant => {
    const { object, spec } = candidate;
    const named = (spec.injectors ?? [])
      .flatMap(({ name }) => byName.get(name) ?? [])
      .filter(({ role }) => role === 'source');
    // An object that cannot be read for the moment must not count as removed, which would undo its injection.
    const hidden = spec.injectors?.some(({ name }) => !named.some((source) => source.name === name)) && unreadable[0];
    const fault = [
      invalid.get(object.key),
      clashes.get(candidate),
      ...named.map(({ key }) => invalid.get(key)),
      hidden && `An injection source may be in a file that cannot be read. ${formatProblem(hidden)}`,
    ].find((text) => typeof text === 'string');
    const { labels, annotations: _annotations, deletionPolicy: _policy, ...content } = spec;
    const digest = createHash('sha256')
      .update(JSON.stringify([content, fault]) + fingerprint(named.map(({ value }) => value)))
      .digest('base64');
    return { ...candidate, labels: { ...labelsOf(object.value), ...labels }, sources: named, fault, digest };
  };
  const variants = new Map(
    candidates
      .sort((a, b) => natural.compare(a.name, b.name))
      .map((candidate) => [candidate.name, complete(candidate)]),
  );
  return { objects, variants, dependants: dependantsOf(variants.values()), invalid, problemsOf, failedTargets };
}

function dependantsOf(variants: Iterable<Variant>): Map<string, Variant[]> {
  const dependants = new Map<string, Variant[]>();
  for (const variant of variants) {
    const { object, sources, spec } = variant;
    for (const key of new Set([object.key, `Repository/${spec.downstream.repo}`, ...sources.map(({ key }) => key)]))
      append(dependants, key, variant);
  }
  return dependants;
}

/** Two variants for one package would undo each other's work for ever, so neither acts. */
function findClashes(candidates: readonly Candidate[]): Map<Candidate, string> {
  const clashes = new Map<Candidate, string>();
  for (const [address, rivals] of groupBy(candidates, ({ spec }) => addressOf(spec.downstream))) {
    const message = `The variants ${rivals[0]?.name} and ${rivals[1]?.name} both write ${address}. Give one another downstream package.`;
    for (const rival of rivals.length > 1 ? rivals : []) clashes.set(rival, message);
  }
  for (const [name, rivals] of groupBy(candidates, (candidate) => candidate.name)) {
    const message = `${rivals[0]?.object.key} and ${rivals[1]?.object.key} both give a variant named ${name}. Rename one.`;
    for (const rival of rivals.length > 1 ? rivals : []) clashes.set(rival, message);
  }
  return clashes;
}

function bareSpec({ value }: ControlObject): VariantSpec {
  const address = (side: string): PackageAddress => ({
    repo: stringAt(value, 'spec', side, 'repo') ?? '',
    package: stringAt(value, 'spec', side, 'package') ?? '',
  });
  return { upstream: address('upstream'), downstream: address('downstream'), deletionPolicy: 'orphan' };
}
