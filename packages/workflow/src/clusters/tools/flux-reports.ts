import { identityOf, listAt, stringAt, type Value, type ValueMap, valueAt } from '@veranda/krm';
import { conditionOf, type Health, NOT_OBSERVED, nameOf, type Report } from './delivery';

/** These happen after `lastAttemptedRevision` has been set. For any other, that field may be old. */
const FAILURES_OF_A_COMMIT = ['BuildFailed', 'ReconciliationFailed', 'PruneFailed'];

/** What is healthy once it exists, by kind or by group. Flux's sources and Kustomizations are judged by themselves. */
const PASSIVE = [
  ...['ConfigMap', 'Secret', 'Namespace', 'ServiceAccount', 'ResourceQuota', 'LimitRange', 'NetworkPolicy'],
  ...['rbac.authorization.k8s.io', 'source.toolkit.fluxcd.io', 'kustomize.toolkit.fluxcd.io'],
];

const SUSPENDED = { state: 'suspended', commit: '', health: 'unknown', message: 'It is suspended.' } as const;
const WAITING = { state: 'pending', commit: '', health: 'progressing' } as const;

/** Its HelmReleases count too, since a Kustomization is ready as soon as it has handed them over. */
export function kustomizationReport(
  object: Value,
  inventory: readonly ValueMap[],
  releaseOf: (stub: ValueMap) => Value | undefined,
): Report {
  const own = ownReport(object);
  if (own.state !== 'applied') return own;
  const releases = inventory.flatMap((stub) => releaseOf(stub) ?? []).map((it) => named(it, releaseReport(it)));
  const worst = releases.find(({ failure }) => failure) ?? releases.find(({ state }) => state !== 'applied');
  if (worst)
    return { ...worst, commit: own.commit, failure: worst.failure && { ...worst.failure, commit: own.commit } };
  if (own.health !== 'healthy' || valueAt(object, ['spec', 'wait']) === true) return own;

  // Whoever names some objects to check has chosen what healthy means.
  if (listAt(object, 'spec', 'healthChecks').length > 0) return own;
  const unchecked = inventory.find((stub) => {
    const { group, kind } = identityOf(stub);
    const release = releaseOf(stub);
    return release ? releaseReport(release).health !== 'healthy' : !PASSIVE.includes(kind) && !PASSIVE.includes(group);
  });
  if (!unchecked) return own;
  return {
    ...own,
    health: 'unknown',
    message: `Flux does not check ${nameOf(unchecked)}. Set \`wait: true\` to know its health.`,
  };
}

function ownReport(object: Value): Report {
  // `main@sha1:…`, or `main/…` before Flux 2.0.
  const [applied = '', attempted = applied] = ['lastAppliedRevision', 'lastAttemptedRevision'].map((field) =>
    stringAt(object, 'status', field)?.replace(/^.*[:/]/, ''),
  );
  if (isSuspended(object)) return { ...SUSPENDED, commit: applied };
  const { status, reason, message, isObserved } = readinessOf(object);
  if (!isObserved) return { ...WAITING, commit: applied, message: NOT_OBSERVED };
  if (status === 'True') return { state: 'applied', commit: applied, health: 'healthy', message };
  // It is applied in full by then, and yet `lastAppliedRevision` stays behind.
  if (reason === 'HealthCheckFailed') return { state: 'applied', commit: attempted, health: 'degraded', message };
  if (status === 'False' && reason !== 'DependencyNotReady') {
    const failure = { message, commit: FAILURES_OF_A_COMMIT.includes(reason) ? attempted : undefined };
    return { ...WAITING, commit: applied, message: '', failure };
  }
  // At each interval it is not ready for a moment, although nothing has changed.
  const isSameSpec = applied !== '' && generationOf(object) === valueAt(object, ['status', 'observedGeneration']);
  const checks = stringAt(conditionOf(object, 'Healthy'), 'status');
  const health: Health = checks === 'False' ? 'degraded' : checks === 'Unknown' ? 'progressing' : 'healthy';
  const known = { commit: applied, message, isRepeating: isSameSpec && status === 'Unknown' && checks !== 'False' };
  return isSameSpec && attempted === applied ? { ...known, state: 'applied', health } : { ...WAITING, ...known };
}

/** It names no commit. */
export function releaseReport(release: Value): Report {
  if (isSuspended(release)) return SUSPENDED;
  const { status, reason, message, isObserved } = readinessOf(release);
  if (!isObserved) return { ...WAITING, message: NOT_OBSERVED };
  if (status === 'False' && reason !== 'DependencyNotReady') return { ...WAITING, message: '', failure: { message } };
  if (status !== 'True') return { ...WAITING, message };
  const waits = ['install', 'upgrade'].every((action) => valueAt(release, ['spec', action, 'disableWait']) !== true);
  return { state: 'applied', commit: '', health: waits ? 'healthy' : 'unknown', message };
}

/** A source that is stuck leaves what it feeds ready, on old content. */
export function withSource(report: Report, source: Value): Report {
  if (report.state === 'suspended') return report;
  if (isSuspended(source)) return named(source, { ...SUSPENDED, commit: report.commit });
  const { status, message, isObserved } = readinessOf(source);
  if (!isObserved) return named(source, { ...WAITING, commit: report.commit, message: NOT_OBSERVED });
  return status === 'False' ? named(source, { ...report, message: '', failure: { message } }) : report;
}

function named(object: Value, { message, failure, ...report }: Report): Report {
  const lead = `${nameOf(object)}: `;
  return { ...report, message: message && lead + message, failure: failure && { message: lead + failure.message } };
}

/** The status's own generation moves only on success, so the condition's tells which spec a failure is about. */
function readinessOf(object: Value): { status: string; reason: string; message: string; isObserved: boolean } {
  const ready = conditionOf(object, 'Ready');
  const [status = '', reason = '', message = ''] = ['status', 'reason', 'message'].map((it) => stringAt(ready, it));
  const observed = valueAt(ready, ['observedGeneration']) ?? valueAt(object, ['status', 'observedGeneration']);
  return { status, reason, message, isObserved: observed === generationOf(object) };
}

function generationOf(object: Value): Value | undefined {
  return valueAt(object, ['metadata', 'generation']);
}

function isSuspended(object: Value): boolean {
  return valueAt(object, ['spec', 'suspend']) === true;
}
