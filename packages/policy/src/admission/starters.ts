export interface Starter {
  readonly name: string;
  readonly title: string;
  readonly summary: string;
  /** The YAML of a policy and its binding. */
  readonly text: string;
}

/** A policy for pods. Veranda applies it to the templates of workloads too. */
function podPolicy(name: string, title: string, summary: string, validations: string): Starter {
  const text = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ${name}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods]
  variables:
    - name: containers
      expression: object.spec.containers + object.spec.?initContainers.orValue([])
  validations:${validations}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ${name}
spec:
  policyName: ${name}
  validationActions: [Deny]
`;
  return { name, title, summary, text };
}

export const STARTERS: readonly Starter[] = [
  podPolicy(
    'pinned-images',
    'Pinned images',
    'Every image has a digest, or a tag other than latest.',
    `
    # A colon before the last slash belongs to a registry's port. A digest has one after it.
    - expression: >-
        variables.containers.all(c, c.image.matches(':[^/]+$') && !c.image.endsWith(':latest'))
      message: Every image needs a digest, or a tag other than latest.`,
  ),
  podPolicy(
    'resource-limits',
    'Resource limits',
    'Every container has a limit for memory and for CPU.',
    `
    - expression: variables.containers.all(c, c.?resources.?limits.?memory.hasValue())
      message: Every container needs resources.limits.memory.
    - expression: variables.containers.all(c, c.?resources.?limits.?cpu.hasValue())
      message: Every container needs resources.limits.cpu.`,
  ),
  podPolicy(
    'no-privileged-pods',
    'No privileged pods',
    "No container is privileged, and no pod shares its node's network, processes or IPC.",
    `
    - expression: variables.containers.all(c, !c.?securityContext.?privileged.orValue(false))
      message: No container may be privileged.
    - expression: >-
        ['hostNetwork', 'hostPID', 'hostIPC'].all(field, !object.spec[?field].orValue(false))
      message: No pod may set hostNetwork, hostPID or hostIPC.`,
  ),
];
