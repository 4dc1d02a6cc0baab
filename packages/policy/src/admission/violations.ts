import type { Read } from '@veranda/cel';
import {
  type FieldPath,
  fingerprint,
  groupBy,
  identityKey,
  identityOf,
  isMap,
  listAt,
  mapAt,
  remembered,
  sameValue,
  stringAt,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { type Bound, type Decision, decide, undecided } from './decisions';
import { kindFinder } from './kinds';
import { concerns, type Operation, type Request } from './matching';
import { compilePolicy, isBinding, isPolicy } from './policy';
import { type Subject, templatePathOf } from './subjects';
import { Surroundings } from './surroundings';

export interface Violation {
  policy: string;
  binding: string;
  verdict: 'deny' | 'warn' | 'unknown';
  operation: Operation;
  /** Of the resource in `after`, or in `before` for a DELETE. */
  index: number;
  /** The index of the validation, or -1 if it is about the policy as a whole. */
  rule: number;
  message: string;
  /** The fields of the resource that decided the verdict, the most telling first. One may be missing. */
  paths: FieldPath[];
  /** False if `before` broke the same rule at the same fields with the same values. */
  isNew: boolean;
  /** How many of `paths`, from the first, did not break it before. */
  newPaths: number;
}

export interface ViolationOptions {
  /** Judges the resources that did not change too. */
  readonly all?: boolean;
  /** Whether `${…}` in a value stands for something that is not known. */
  readonly isPartial?: boolean;
}

/** The cost and work for one call, and for one binding, so that a costly policy leaves some for the others. */
const MOST_IN_ALL = 100_000_000;
const MOST_FOR_BINDING = 25_000_000;
const SPENT = 'the policies take too much work, so neither this resource nor those after it were judged';

interface Change {
  readonly index: number;
  /** If it is deleted, what it was. */
  readonly resource: ValueMap;
  readonly old: ValueMap | undefined;
  readonly isDeleted: boolean;
}

interface Sides {
  readonly before: Surroundings;
  readonly after: Surroundings;
  readonly all: boolean;
}

type Finding = Omit<Violation, 'policy' | 'binding' | 'index'>;

/**
 * What a cluster with the policies and bindings among `objects` would say to a change. Parameters, Namespaces and
 * CRDs are also sought among the resources, but `objects` win, so that a change cannot loosen its own parameters.
 */
export function violationsOf(
  objects: readonly ValueMap[],
  before: readonly ValueMap[],
  after: readonly ValueMap[],
  { all = false, isPartial = false }: ViolationOptions = {},
): Violation[] {
  const policies = groupBy(objects.filter(isPolicy), (policy) => identityOf(policy).name);
  if (policies.size === 0) return [];
  const kindOf = kindFinder([...objects, ...after, ...before]);
  const around = (resources: readonly ValueMap[]): Surroundings =>
    new Surroundings([...objects, ...resources], kindOf, isPartial);
  const sides = { before: around(before), after: around(after), all };
  const changes = changesOf(before, after, all).map((change) => ({
    change,
    kind: kindOf(change.resource),
    hasPods: !change.isDeleted && templatePathOf(change.resource) !== undefined,
  }));
  const violations: Violation[] = [];
  let left = MOST_IN_ALL;
  for (const binding of objects.filter(isBinding)) {
    const [policy] = policies.get(stringAt(binding, 'spec', 'policyName') ?? '') ?? [];
    if (!policy) continue;
    const names = { policy: identityOf(policy).name, binding: identityOf(binding).name };
    const share = Math.min(left, MOST_FOR_BINDING);
    const bound: Bound = {
      policy: mapAt(policy, 'spec') ?? {},
      binding: mapAt(binding, 'spec') ?? {},
      compiled: compilePolicy(policy),
      allowance: { left: share },
    };
    const constraints = mapAt(policy, 'spec', 'matchConstraints');
    const isConcerned = remembered((kind: Subject['kind']) => concerns(constraints, kind));
    const judgesPods = isConcerned(kindOf({ apiVersion: 'v1', kind: 'Pod' }));
    for (const { change, kind, hasPods } of changes) {
      if (!isConcerned(kind) && !(judgesPods && hasPods)) continue;
      const own = isConcerned(kind) ? judgeResource(bound, change, sides) : [];
      const findings = judgesPods && hasPods ? withPods(own, judgePods(bound, change, sides)) : own;
      const isSpent = bound.allowance.left <= 0;
      for (const finding of isSpent ? [unjudged(change, bound)] : findings)
        violations.push({ ...names, index: change.index, ...finding });
      if (isSpent) break;
    }
    left -= share - bound.allowance.left;
  }
  return violations;
}

/** A workload that is flagged itself is not flagged for its pods too, unless that would hide something worse. */
function withPods(own: readonly Finding[], pods: readonly Finding[]): Finding[] {
  const covers = (mine: Finding, pod: Finding): boolean =>
    (mine.isNew || !pod.isNew) && (mine.verdict !== 'unknown' || pod.verdict === 'unknown');
  return [...own, ...pods.filter((pod) => !own.some((mine) => covers(mine, pod)))];
}

function changesOf(before: readonly ValueMap[], after: readonly ValueMap[], all: boolean): Change[] {
  const keyOf = (resource: ValueMap): string => identityKey(identityOf(resource));
  const olds = new Map(before.map((resource) => [keyOf(resource), resource]));
  const kept = new Set(after.map(keyOf));
  return [
    ...after
      .map((resource, index) => ({ index, resource, old: olds.get(keyOf(resource)), isDeleted: false }))
      .filter(({ resource, old }) => all || !sameValue(resource, old)),
    ...before.flatMap((resource, index) =>
      kept.has(keyOf(resource)) ? [] : [{ index, resource, old: undefined, isDeleted: true }],
    ),
  ];
}

/** A resource without a name is created anew each time. */
function operationOf({ resource, old, isDeleted }: Change): Operation {
  return isDeleted ? 'DELETE' : old && identityOf(resource).name !== '' ? 'UPDATE' : 'CREATE';
}

/** A denial stays one, or a costly resource would carry those after it past the policy. */
function unjudged(change: Change, { binding }: Bound): Finding {
  const { rule, message } = undecided(SPENT);
  const verdict = listAt(binding, 'validationActions').includes('Deny') ? 'deny' : 'unknown';
  return { verdict, rule, message, operation: operationOf(change), paths: [], isNew: true, newPaths: 0 };
}

function judgeResource(bound: Bound, change: Change, { before, after, all }: Sides): Finding[] {
  const surroundings = change.isDeleted ? before : after;
  const subject = surroundings.subjectOf(change.resource);
  const old = change.old && before.subjectOf(change.old);
  const first = operationOf(change);
  // A survey asks what stands against a resource as it is, whether that would show on creating or on updating it.
  const operations: Operation[] =
    all && first !== 'DELETE' ? [first, first === 'CREATE' ? 'UPDATE' : 'CREATE'] : [first];
  for (const operation of operations) {
    const isUpdate = operation === 'UPDATE';
    const findings = judge(
      bound,
      { operation, subject, old: isUpdate ? (old ?? subject) : undefined, surroundings },
      old && { operation, subject: old, old: isUpdate ? old : undefined, surroundings: before },
    );
    if (findings) return findings;
  }
  return [];
}

function judgePods(bound: Bound, { resource, old }: Change, { before, after }: Sides): Finding[] {
  const creation = (workload: ValueMap, surroundings: Surroundings): Request | undefined =>
    surroundings.podsOf(workload).map((subject): Request => ({ operation: 'CREATE', subject, surroundings }))[0];
  const request = creation(resource, after);
  return ((request && judge(bound, request, old && creation(old, before))) ?? []).map((finding) => ({
    ...finding,
    message: `For its pods: ${finding.message}`,
    paths: finding.paths.map((path) => [...(templatePathOf(resource) ?? []), ...path]),
  }));
}

/** `earlier` is the same request for the resource as it was. What is new comes first among the paths. */
function judge(bound: Bound, request: Request, earlier: Request | undefined): Finding[] | undefined {
  const decisions = decide(bound, request);
  if (!decisions?.length) return decisions && [];
  const marksOf = ({ verdict, rule, reads }: Decision, { subject }: Request): string[] =>
    (reads.length > 0 ? reads.map((read) => markOf(read, subject.data())) : ['']).map(
      (mark) => `${verdict} ${rule} ${mark}`,
    );
  const known = new Set(earlier && standingAgainst(bound, earlier).flatMap((decision) => marksOf(decision, earlier)));
  return decisions.map((decision) => {
    const { reads, ...rest } = decision;
    const isOld = marksOf(decision, request).map((mark) => known.has(mark));
    const paths = [...reads.filter((_read, at) => !isOld[at]), ...reads.filter((_read, at) => isOld[at])].map(
      ({ path }) => path,
    );
    return {
      ...rest,
      operation: request.operation,
      paths,
      isNew: isOld.includes(false),
      newPaths: reads.filter((_read, at) => !isOld[at]).length,
    };
  });
}

/** What a resource breaks by being there. A rule that lets it be created but not updated is about the change itself. */
function standingAgainst(bound: Bound, request: Request): Decision[] {
  const decisions = decide(bound, request) ?? [];
  if (request.operation !== 'UPDATE' || decisions.length === 0) return decisions;
  const onCreation = decide(bound, { ...request, operation: 'CREATE', old: undefined }) ?? [];
  return decisions.filter(({ rule, message }) => onCreation.some((it) => it.rule === rule && it.message === message));
}

/** A field and its value. List entries go by their names, so that moving one changes nothing. */
function markOf({ path, isShallow }: Read, resource: ValueMap): string {
  let value: Value | undefined = resource;
  const steps = path.map((step) => {
    value = valueAt(value, [step]);
    if (typeof step === 'string') return step;
    return isMap(value) ? (stringAt(value, 'name') ?? step) : '';
  });
  const found: Value | undefined = value;
  const isSized = isShallow && typeof found === 'object' && found !== null;
  return `${JSON.stringify(steps)} ${isSized ? Object.keys(found).length : fingerprint(found)}`;
}
