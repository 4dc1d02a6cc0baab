import type { ValueMap } from '@veranda/krm';

export interface PolicyCase {
  readonly name: string;
  /** What both Veranda and a real server must say. */
  readonly verdict: 'allow' | 'deny' | 'warn';
  /** The only validation, unless `spec` has its own. */
  readonly test?: string;
  readonly spec?: ValueMap;
  readonly binding?: ValueMap;
  /** Replaces parts of a rule that matches everything. */
  readonly rule?: ValueMap;
  /** A Deployment unless it is given. */
  readonly resource?: ValueMap;
  /** An UPDATE sets `spec.replicas` to 5. */
  readonly operation?: 'UPDATE' | 'DELETE';
}

const CONTAINER = {
  name: 'web',
  image: 'registry:5000/web',
  ports: [{ containerPort: 80 }],
  readinessProbe: { httpGet: { port: 80 } },
  resources: { limits: { cpu: 0.5, memory: '1024Mi' } },
};
const POD_SPEC = {
  hostNetwork: false,
  volumes: [],
  containers: [CONTAINER],
  initContainers: [{ name: 'a', image: 'a:1' }],
};

export const DEPLOYMENT = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web' } }, spec: POD_SPEC },
  },
};
export const podWith = (container: ValueMap): ValueMap => ({
  apiVersion: 'v1',
  kind: 'Pod',
  spec: { containers: [{ ...CONTAINER, ...container }] },
});

const settings = (name: string, most: string): ValueMap => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'shop', labels: { limits: 'yes' } },
  data: { most },
});

/** What the cluster holds besides the policies. */
export const SURROUNDINGS: readonly ValueMap[] = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels: { tier: 'prod' } } },
  settings('loose', '9'),
  settings('strict', '0'),
];

/** Puts values into the message, where they are compared. */
function showing(name: string, values: string, rest: Partial<PolicyCase> = {}): PolicyCase {
  const variables = [
    {
      name: 'shown',
      expression: `[${values
        .split(/;\s+/)
        .map((it) => `dyn(${it})`)
        .join(', ')}]`,
    },
  ];
  const validations = [
    { expression: 'variables.shown.size() == 0', messageExpression: "'%s'.format([variables.shown])" },
  ];
  return { name, verdict: 'deny', spec: { variables, validations }, ...rest };
}

function withParams(name: string, verdict: PolicyCase['verdict'], paramRef: ValueMap): PolicyCase {
  const validations = [
    { expression: 'object.spec.replicas <= int(params.data.most)', messageExpression: "'At most ' + params.data.most" },
  ];
  return {
    name,
    verdict,
    spec: { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' }, validations },
    binding: { paramRef: { parameterNotFoundAction: 'Deny', ...paramRef } },
  };
}

const matching = (name: string, verdict: PolicyCase['verdict'], matchResources: ValueMap): PolicyCase => ({
  name,
  verdict,
  binding: { matchResources },
});
const when = (expression: string): ValueMap => ({ matchConditions: [{ name: 'when', expression }] });
const squared = (count: number): string =>
  `'${'x'.repeat(count)}'.split('').all(a, '${'x'.repeat(count)}'.split('').all(b, true))`;
const ANY = { apiGroups: ['*'], apiVersions: ['*'], operations: ['*'] };
const AUTOSCALER = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } },
};

export const POLICY_CASES: readonly PolicyCase[] = [
  showing(
    'strings',
    "'a,b,c'.split(',', 2); 'aaa'.replace('a', 'b', 2); 'a😀c'.substring(1, 2); ' É '.trim().lowerAscii(); 'abcb'.lastIndexOf('b'); ['a', 'b'].join('-'); '%.2f %x'.format([1234.5, 255])",
  ),
  showing('patterns', "'a1b22'.find('[0-9]+'); 'a1b22'.findAll('[0-9]*'); 'A'.matches('(?i)^a$')"),
  showing(
    'lists',
    '[1, 2].isSorted(); [1, 2].sum(); [3, 1].min(); [1, 2, 1].lastIndexOf(1); sets.contains([1, 2], [1]); sets.intersects([1], [2])',
  ),
  showing(
    'quantities',
    "quantity('1Gi').isGreaterThan(quantity('1G')); quantity('1000m') == quantity('1'); quantity('1000m').isInteger(); quantity('1k').sub(1).asInteger(); isQuantity('1GB')",
  ),
  showing(
    'urls',
    "url('https://u@[::1]:80/a b').getHost(); url('https://a/b c').getEscapedPath(); url('/?q=1&q=2').getQuery(); isURL('a.b/c')",
  ),
  showing(
    'addresses',
    "string(ip('2001:DB8:0:0:0:0:0:1')); isIP('1.2.3.04'); ip('10.0.0.1').isGlobalUnicast(); cidr('10.0.0.0/8').containsIP('10.2.3.4'); string(cidr('10.1.2.3/8').masked())",
  ),
  showing(
    'versions',
    "semver('1.0.0-a').isLessThan(semver('1.0.0')); isSemver('v1.2.3'); semver('v1.02', true).minor()",
  ),
  showing(
    'formats',
    "format.dns1123Label().validate('A').hasValue(); format.dns1123LabelPrefix().validate('a-').hasValue(); format.named('x').hasValue()",
  ),
  showing(
    'request',
    'request.kind; request.resource; request.name; request.namespace; request.operation; oldObject; namespaceObject.metadata.labels',
  ),
  showing('deployment-defaults', 'object.spec'),
  showing('pod-defaults', 'object.spec.containers; object.spec.tolerations; object.spec.enableServiceLinks', {
    resource: podWith({}),
  }),
  showing('cron-job-defaults', 'object.spec', {
    resource: {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      spec: {
        schedule: '@daily',
        jobTemplate: { spec: { template: { spec: { ...POD_SPEC, restartPolicy: 'Never' } } } },
      },
    },
  }),
  showing('stateful-set-defaults', 'object.spec', { resource: { ...DEPLOYMENT, kind: 'StatefulSet' } }),
  showing('service-defaults', 'object.spec.ports; object.spec.type; object.spec.sessionAffinity', {
    resource: { apiVersion: 'v1', kind: 'Service', spec: { ports: [{ port: 80 }] } },
  }),
  showing('secret-defaults', 'object.data; object.type; has(object.stringData)', {
    resource: { apiVersion: 'v1', kind: 'Secret', stringData: { a: 'é' } },
  }),
  showing('update', 'oldObject.spec.replicas; object.spec.replicas; request.operation', {
    operation: 'UPDATE',
    rule: { operations: ['UPDATE'] },
  }),
  showing('delete', 'object; oldObject.spec.replicas', { operation: 'DELETE', rule: { operations: ['DELETE'] } }),
  { name: 'passes', verdict: 'allow', test: 'object.spec.replicas == 1' },
  { name: 'warns', verdict: 'warn', binding: { validationActions: ['Warn', 'Audit'] } },
  {
    name: 'failing-message',
    verdict: 'deny',
    spec: { validations: [{ expression: 'false', message: 'No.', messageExpression: 'string(object.nope)' }] },
  },
  { name: 'error', verdict: 'deny', test: 'object.spec.nope == 1' },
  { name: 'escapes-are-for-crds', verdict: 'deny', test: "object.metadata.__namespace__ == 'shop'" },
  { name: 'ignored-error', verdict: 'allow', test: 'object.spec.nope == 1', spec: { failurePolicy: 'Ignore' } },
  {
    name: 'unused-variable',
    verdict: 'allow',
    test: 'true || variables.a',
    spec: { variables: [{ name: 'a', expression: 'object.nope' }] },
  },
  {
    name: 'failing-variable',
    verdict: 'deny',
    test: 'variables.a == 1',
    spec: { variables: [{ name: 'a', expression: 'object.nope' }] },
  },
  { name: 'condition-holds', verdict: 'deny', spec: when("object.kind == 'Deployment'") },
  { name: 'condition-does-not', verdict: 'allow', spec: when("object.kind == 'Pod'") },
  { name: 'condition-fails', verdict: 'deny', spec: when('object.nope == 1') },
  { name: 'within-cost', verdict: 'allow', test: squared(550) },
  { name: 'over-cost', verdict: 'deny', test: squared(590) },
  withParams('loose-params', 'allow', { name: 'loose' }),
  withParams('strict-params', 'deny', { name: 'strict', namespace: 'shop' }),
  withParams('selected-params', 'deny', { selector: { matchLabels: { limits: 'yes' } } }),
  withParams('missing-params', 'deny', { name: 'strict', namespace: 'default' }),
  withParams('optional-params', 'allow', { name: 'nope', parameterNotFoundAction: 'Allow' }),
  matching('in-namespace', 'deny', { namespaceSelector: { matchLabels: { tier: 'prod' } } }),
  matching('not-in-namespace', 'allow', {
    namespaceSelector: { matchExpressions: [{ key: 'tier', operator: 'NotIn', values: ['prod'] }] },
  }),
  matching('unlabelled', 'allow', { objectSelector: { matchExpressions: [{ key: 'team', operator: 'Exists' }] } }),
  matching('excluded', 'allow', {
    excludeResourceRules: [{ ...ANY, resources: ['deployments'], resourceNames: ['excluded'] }],
  }),
  matching('other-name', 'allow', { resourceRules: [{ ...ANY, resources: ['*'], resourceNames: ['other'] }] }),
  { name: 'other-scope', verdict: 'allow', rule: { scope: 'Cluster' } },
  { name: 'subresource', verdict: 'allow', rule: { resources: ['deployments/scale'] } },
  {
    name: 'plural',
    verdict: 'deny',
    rule: { resources: ['networkpolicies'] },
    resource: { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' },
  },
  showing('equivalent-version', 'object.apiVersion; request.requestKind', {
    rule: { apiVersions: ['v1'] },
    resource: AUTOSCALER,
  }),
  {
    ...matching('exact-version', 'allow', {
      matchPolicy: 'Exact',
      resourceRules: [{ ...ANY, apiVersions: ['v1'], resources: ['*'] }],
    }),
    resource: AUTOSCALER,
  },
];
