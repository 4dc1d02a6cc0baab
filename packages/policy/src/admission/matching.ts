import { type PlainMap, Unknown } from '@veranda/cel';
import { isMap, joinApiVersion, listAt, mapAt, type Value, type ValueMap } from '@veranda/krm';
import type { Kind } from './kinds';
import { type Answer, allOf, anyOf, type Labels, labelsMatch, labelsOf } from './selectors';
import type { Subject } from './subjects';
import { NAME_LABEL, type Surroundings } from './surroundings';

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE';

export interface Request {
  readonly operation: Operation;
  /** For a DELETE, what is deleted. */
  readonly subject: Subject;
  readonly old?: Subject | undefined;
  readonly surroundings: Surroundings;
}

/** No policy may judge these, so that a faulty one can always be removed. */
const EXEMPT = /^(validating|mutating)admissionpolic(ies|ybindings)$/;

function lists(rule: Value, key: string, wanted: string): boolean {
  return listAt(rule, key).some((it) => it === wanted || it === '*' || it === '*/*' || it === `${wanted}/*`);
}

/** Whether a policy can concern a kind at all. It is quick, and spares most resources the rest. */
export function concerns(constraints: ValueMap | undefined, { group, plural }: Kind): boolean {
  if (group === 'admissionregistration.k8s.io' && EXEMPT.test(plural)) return false;
  return listAt(constraints, 'resourceRules').some(
    (rule) => lists(rule, 'apiGroups', group) && lists(rule, 'resources', plural),
  );
}

/** Whether `matchConstraints` or `matchResources` take in a request, and as which version of its kind. */
export function match(criteria: ValueMap | undefined, request: Request): { answer: Answer; version: string } {
  const { subject, old } = request;
  const { version } = subject.kind;
  if (!criteria) return { answer: true, version };
  const among = (key: string): { answer: Answer; version: string } =>
    matchRules(listAt(criteria, key).filter(isMap), criteria.matchPolicy === 'Exact', request);
  const included = listAt(criteria, 'resourceRules').length > 0 ? among('resourceRules') : { answer: true, version };
  if (included.answer === false) return included;
  const excluded = among('excludeResourceRules').answer;
  const objects = old ? [subject, old] : [subject];
  const answer = allOf([
    included.answer,
    excluded instanceof Unknown ? excluded : !excluded,
    anyOf(objects.map((it) => labelsMatch(mapAt(criteria, 'objectSelector'), () => labelsOf(it.value())))),
    (subject.namespace === '' && !isNamespace(subject.kind)) ||
      labelsMatch(mapAt(criteria, 'namespaceSelector'), () => namespaceLabels(request)),
  ]);
  return { answer, version: included.version };
}

export function isNamespace({ group, kind }: Kind): boolean {
  return group === '' && kind === 'Namespace';
}

function namespaceLabels({ subject, surroundings }: Request): Labels {
  if (isNamespace(subject.kind)) return labelsOf(subject.value());
  const { object, missing } = surroundings.namespace(subject.namespace);
  return missing ? (key) => (key === NAME_LABEL ? subject.namespace : missing) : labelsOf(object);
}

function matchRules(
  rules: readonly ValueMap[],
  isExact: boolean,
  request: Request,
): { answer: Answer; version: string } {
  const { version, versions } = request.subject.kind;
  const matchAs = (name: string): Answer =>
    anyOf(rules.map((rule) => lists(rule, 'apiVersions', name) && matchRule(rule, request)));
  const answer = matchAs(version);
  if (answer !== false || isExact) return { answer, version };
  for (const other of versions ?? rules.flatMap((rule) => listAt(rule, 'apiVersions').map(String))) {
    const equivalent = other !== version && matchAs(other);
    if (equivalent) return { answer: versions ? equivalent : lacksCrd(request.subject.kind), version: other };
  }
  return { answer, version };
}

function matchRule(rule: ValueMap, { operation, subject: { kind, name, namespace } }: Request): Answer {
  if (
    !lists(rule, 'operations', operation) ||
    !lists(rule, 'apiGroups', kind.group) ||
    !lists(rule, 'resources', kind.plural)
  )
    return false;
  const [names, scope] = [listAt(rule, 'resourceNames'), rule.scope ?? '*'];
  const isGuessed = kind.isClusterScoped === undefined && (namespace === '' || namespace === 'default');
  return allOf([
    names.length === 0 || (name instanceof Unknown ? name : names.includes(name)),
    scope === '*' || (isGuessed ? lacksCrd(kind) : (scope === 'Cluster') === (namespace === '')),
  ]);
}

function lacksCrd({ kind }: Kind): Unknown {
  return new Unknown(`it depends on the CRD of ${kind}, which is not among the resources`);
}

/** A resource as another version of its kind. Where a cluster would convert it, only its metadata is known. */
export function converted(subject: Subject, version: string): PlainMap {
  const { kind } = subject;
  const value = subject.value();
  if (version === kind.version) return value;
  const unknown = new Unknown(`it reads the resource as ${version}, to which only a cluster can convert it`);
  const entries = Object.entries(value).map(([key, it]) => [
    key,
    kind.isConverted && key !== 'metadata' && key !== 'kind' ? unknown : it,
  ]);
  return { ...Object.fromEntries(entries), apiVersion: joinApiVersion(kind.group, version) };
}
