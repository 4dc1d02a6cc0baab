import type { RevisionLink } from '@veranda/api';
import { stringifyYaml, type ValueMap } from '@veranda/krm';
import type { NewKind } from '../kinds';

const GROUP = 'config.porch.kpt.dev';

const REPOSITORIES = `# One Repository for each, separated by ---. Sets select them by their labels.
apiVersion: ${GROUP}/v1alpha1
kind: Repository
metadata:
  name: site-1
  labels:
    tier: edge
spec:
  type: git
  deployment: true
  git:
    repo: "" # its HTTPS or SSH address
    branch: main
    directory: /
`;

const POLICY = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: several-replicas
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments]
  validations:
    - expression: object.spec.replicas >= 2
      message: Run at least two replicas.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: several-replicas
  # It holds for every deployment repository, unless you narrow it:
  # annotations:
  #   veranda.dev/repositories: site-1, site-2
  #   veranda.dev/repository-selector: tier=edge
spec:
  policyName: several-replicas
  validationActions: [Warn] # or Deny, which blocks
`;

/** Names the revision both ways, since Porch reads only the workspace. */
export function upstreamOf({ repository, package: name, revision, workspace }: RevisionLink): ValueMap {
  return { repo: repository, package: name, ...(revision > 0 && { revision }), workspaceName: workspace };
}

export function starterYaml(kind: NewKind | undefined, from: RevisionLink | undefined): string {
  const metadata = { name: '' };
  const upstream = from ? upstreamOf(from) : {};
  switch (kind) {
    case 'PackageVariant': {
      const spec = { upstream, downstream: { repo: '', package: from?.package ?? '' } };
      return stringifyYaml({ apiVersion: `${GROUP}/v1alpha1`, kind, metadata, spec });
    }
    case 'PackageVariantSet': {
      const spec = { upstream, targets: [{ repositories: [] }] };
      return stringifyYaml({ apiVersion: `${GROUP}/v1alpha2`, kind, metadata, spec });
    }
    case 'ConfigMap':
      return stringifyYaml({ apiVersion: 'v1', kind, metadata, data: {} });
    case 'Repository':
      return REPOSITORIES;
    case 'ValidatingAdmissionPolicy':
      return POLICY;
    case undefined:
      return '';
  }
}
