import { stringifyYaml, type ValueMap } from '@veranda/krm';

export interface PolicyOptions {
  readonly actions?: string[];
  readonly annotations?: Record<string, string>;
  /** Over the rule for creating and updating Deployments. */
  readonly rule?: ValueMap;
  readonly validation?: ValueMap;
  /** The name of a ConfigMap in the namespace `default`. */
  readonly parameter?: string;
}

const apiVersion = 'admissionregistration.k8s.io/v1';

/** A ValidatingAdmissionPolicy with one rule, and its binding. */
export function policyYaml(name: string, expression: string, options: PolicyOptions = {}): string {
  const { actions = ['Deny'], annotations, rule, validation, parameter } = options;
  const deployments = {
    apiGroups: ['apps'],
    apiVersions: ['v1'],
    operations: ['CREATE', 'UPDATE'],
    resources: ['deployments'],
  };
  const policy = {
    ...(parameter && { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } }),
    matchConstraints: { resourceRules: [{ ...deployments, ...rule }] },
    validations: [{ expression, message: `Keep to ${name}.`, ...validation }],
  };
  const binding = {
    policyName: name,
    validationActions: actions,
    ...(parameter && { paramRef: { name: parameter, namespace: 'default', parameterNotFoundAction: 'Deny' } }),
  };
  return [
    stringifyYaml({ apiVersion, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec: policy }),
    stringifyYaml({
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name, ...(annotations && { annotations }) },
      spec: binding,
    }),
  ].join('---\n');
}
