import type { Resource } from '@veranda/krm';
import {
  findViolations,
  identityOf,
  messageOf,
  type Problem,
  type Schema,
  schemaFinder,
  violationProblems,
} from '@veranda/krm';
import { narrowingFaults, policyFaults } from '@veranda/policy';
import { parseRemote } from '@veranda/store';
import { API_GROUP, annotationFault, faultOf, settingsOf } from '../../records/repository-objects';
import { type ControlObject, problemAt, specOf } from './control-object';
import { METADATA, PORCH_SCHEMAS } from './schemas';
import { setFaults, variantFaults } from './spec-rules';

const NAME = /^[a-z\d]([a-z\d.-]{0,198}[a-z\d])?$/;
const KIND_AND_GROUP = /^[A-Za-z][A-Za-z\d]{0,62}(\.[a-z\d][a-z\d.-]{0,126})?\//;
const ANY_OBJECT: Schema = { type: 'object', properties: { metadata: METADATA }, additionalProperties: true };

/** What is wrong with an object by itself. */
export function checkObject(object: ControlObject): Problem[] {
  const unfit = identityProblem(object);
  if (unfit) return [unfit];
  const violations = findViolations(object.value, schemaOf(object));
  if (violations.length > 0) return violationProblems(object.file, object, violations);
  if (object.role === 'repository') return repositoryProblems(object);
  if (object.role === 'source') return [];
  if (object.role === 'policy') return policyProblems(object);
  const faults = object.role === 'set' ? setFaults(specOf(object)) : variantFaults(specOf(object));
  return faults.map(({ path, message }) => problemAt(object, ['spec', ...path], 'bad-spec', message));
}

function identityProblem(object: ControlObject): Problem | undefined {
  const { group, kind, name } = identityOf(object.value);
  const refuse = (message: string, ...path: string[]): Problem => problemAt(object, path, 'bad-object', message);
  if (!NAME.test(name)) {
    return refuse(
      `"${name}" cannot name an object. Use up to 200 lower-case letters, digits, hyphens and dots.`,
      'metadata',
      'name',
    );
  }
  if (object.role !== 'source') return undefined;
  if (group === '' && kind === 'Secret') {
    return refuse('A Secret would be stored in git as plain text. Inject a reference to it instead.', 'kind');
  }
  if (group === API_GROUP)
    return refuse(`\`kind\` must be one of ${[...PORCH_SCHEMAS.keys()].join(', ')}, not \`${kind}\`.`, 'kind');
  if (kind.startsWith('PackageVariant')) return refuse(`The API group of a ${kind} is \`${API_GROUP}\`.`, 'apiVersion');
  return KIND_AND_GROUP.test(object.key)
    ? undefined
    : refuse('Write `apiVersion` like `example.com/v1` and `kind` like `Cluster`.', 'kind');
}

function schemaOf({ role, value }: ControlObject): Schema {
  const { group, kind } = identityOf(value);
  if (role === 'policy') return schemaFinder([])(value) ?? ANY_OBJECT;
  if (role !== 'source') return PORCH_SCHEMAS.get(kind) ?? ANY_OBJECT;
  return (group === '' && kind === 'ConfigMap' && schemaFinder([])(value)) || ANY_OBJECT;
}

export function policyProblems(object: Resource): Problem[] {
  const faults = [...policyFaults(object.value), ...narrowingFaults(object.value)];
  return faults.map(({ path, message }) => problemAt(object, path, 'bad-policy', message));
}

function repositoryProblems(object: ControlObject): Problem[] {
  const settings = settingsOf(object.value);
  const fault = faultOf(settings) ?? annotationFault(object.value);
  if (fault) return [problemAt(object, ['metadata'], 'bad-repository', fault)];
  try {
    parseRemote(settings.url);
    return [];
  } catch (error) {
    return [problemAt(object, ['spec', 'git', 'repo'], 'bad-repository', messageOf(error))];
  }
}
