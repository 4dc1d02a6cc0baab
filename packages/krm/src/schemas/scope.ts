import { splitApiVersion } from '../resources/identity';
import served from './cluster-scoped.generated.json' with { type: 'json' };
import { currentGroup } from './old-kinds';

/** Kinds that were removed, or that a server offers only behind a feature gate. */
const UNSERVED = {
  'admissionregistration.k8s.io/MutatingAdmissionPolicy': true,
  'admissionregistration.k8s.io/MutatingAdmissionPolicyBinding': true,
  'auditregistration.k8s.io/AuditSink': true,
  'certificates.k8s.io/ClusterTrustBundle': true,
  'coordination.k8s.io/LeaseCandidate': false,
  'policy/PodSecurityPolicy': true,
  'settings.k8s.io/PodPreset': false,
};

/** Undefined for a kind that is not built into Kubernetes. All versions of a kind have one scope. */
export function isClusterScoped(apiVersion: string, kind: string): boolean | undefined {
  const key = `${currentGroup(splitApiVersion(apiVersion).group, kind)}/${kind}`;
  const tables: Readonly<Record<string, boolean>>[] = [served, UNSERVED];
  return tables.find((table) => key in table)?.[key];
}
