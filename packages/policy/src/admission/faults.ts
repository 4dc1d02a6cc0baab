import {
  type FieldPath,
  FORMATS,
  formatPath,
  listAt,
  mapAt,
  schemaFinder,
  stringAt,
  type Value,
  type ValueMap,
  validateResource,
  valueAt,
} from '@veranda/krm';
import { compilePolicy, isBinding, isPolicy, type PolicyFault } from './policy';

const MOST_CONDITIONS = 64;
const REASONS = ['Unauthorized', 'Forbidden', 'Invalid', 'RequestEntityTooLarge'];

/** What a real API server would refuse in a policy or a binding. */
export function policyFaults(object: ValueMap): PolicyFault[] {
  if (!isPolicy(object) && !isBinding(object)) return [];
  const current = { ...object, apiVersion: 'admissionregistration.k8s.io/v1' };
  const errors = validateResource(current, schemaFinder([])(current)).filter(({ severity }) => severity === 'error');
  const spec = new Spec(object.spec);
  if (isPolicy(object)) checkPolicy(spec);
  else checkBinding(spec);
  const faults = [...errors, ...spec.faults, ...(isPolicy(object) ? compilePolicy(object).faults : [])];
  const seen = new Set<string>();
  return faults
    .filter(({ path }) => !seen.has(formatPath(path)) && seen.add(formatPath(path)))
    .map(({ path, message }) => ({ path, message }));
}

class Spec {
  readonly faults: PolicyFault[] = [];

  constructor(readonly value: Value | undefined) {}

  report(path: FieldPath, demand: string): void {
    this.faults.push({ path: ['spec', ...path], message: `\`${formatPath(['spec', ...path])}\` ${demand}.` });
  }

  has(...path: FieldPath): boolean {
    const value = valueAt(this.value, path);
    return Array.isArray(value) ? value.length > 0 : (value ?? '') !== '';
  }

  needs(...path: FieldPath): void {
    if (!this.has(...path)) this.report(path, 'needs a value');
  }

  entries(...path: FieldPath): FieldPath[] {
    return listAt(this.value, ...path).map((_entry, index) => [...path, index]);
  }

  must(path: FieldPath, format: (text: string) => string | undefined): void {
    const text = stringAt(this.value, ...path);
    const demand = text === undefined ? undefined : format(text);
    if (demand) this.report(path, `must be ${demand}`);
  }

  distinct(list: string, key: FieldPath, format: (text: string) => string | undefined): void {
    const seen = new Set<string>();
    for (const entry of this.entries(list))
      this.must([...entry, ...key], (text) =>
        seen.has(text) ? 'different from those before it' : seen.add(text) && format(text),
      );
  }
}

function checkPolicy(spec: Spec): void {
  spec.needs('matchConstraints', 'resourceRules');
  checkMatch(spec, 'matchConstraints');
  if (!spec.has('auditAnnotations')) spec.needs('validations');
  if (spec.has('paramKind')) for (const key of ['apiVersion', 'kind']) spec.needs('paramKind', key);
  if (spec.entries('matchConditions').length > MOST_CONDITIONS)
    spec.report(['matchConditions'], `may have ${MOST_CONDITIONS} entries`);
  spec.distinct('matchConditions', ['name'], FORMATS.qualifiedName);
  spec.distinct('auditAnnotations', ['key'], FORMATS.qualifiedName);
  spec.distinct('variables', ['name'], (name) => (/^[A-Za-z_]\w*$/.test(name) ? undefined : 'letters, digits and "_"'));
  for (const entry of spec.entries('validations')) {
    spec.must([...entry, 'reason'], FORMATS.oneOf(...REASONS));
    spec.must([...entry, 'message'], (text) =>
      text.trim().includes('\n') || /^\s+$/.test(text) ? 'one line of text' : undefined,
    );
  }
}

function checkBinding(spec: Spec): void {
  spec.needs('policyName');
  spec.must(['policyName'], FORMATS.dnsSubdomain);
  spec.needs('validationActions');
  spec.distinct('validationActions', [], FORMATS.oneOf('Deny', 'Warn', 'Audit'));
  const actions = listAt(spec.value, 'validationActions');
  if (actions.includes('Deny') && actions.includes('Warn'))
    spec.report(['validationActions'], 'may have Deny or Warn, but not both');
  checkMatch(spec, 'matchResources');
  if (!mapAt(spec.value, 'paramRef')) return;
  if (spec.has('paramRef', 'name') === spec.has('paramRef', 'selector'))
    spec.report(['paramRef'], 'needs either a `name` or a `selector`');
  spec.needs('paramRef', 'parameterNotFoundAction');
  spec.must(['paramRef', 'parameterNotFoundAction'], FORMATS.oneOf('Allow', 'Deny'));
}

function checkMatch(spec: Spec, key: string): void {
  for (const rule of [...spec.entries(key, 'resourceRules'), ...spec.entries(key, 'excludeResourceRules')]) {
    for (const list of ['apiGroups', 'apiVersions', 'operations', 'resources']) {
      spec.needs(...rule, list);
      const values = listAt(spec.value, ...rule, list).filter((it) => !String(it).includes('/'));
      if (values.length > 1 && values.includes('*')) spec.report([...rule, list], 'may have nothing else beside `*`');
    }
    for (const entry of spec.entries(...rule, 'operations'))
      spec.must(entry, FORMATS.oneOf('CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*'));
    spec.must([...rule, 'scope'], FORMATS.oneOf('Cluster', 'Namespaced', '*'));
  }
}
