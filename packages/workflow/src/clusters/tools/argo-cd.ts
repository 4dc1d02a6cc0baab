import {
  annotationOf,
  identityOf,
  isMap,
  joinPaths,
  listAt,
  mapAt,
  sameValue,
  stringAt,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { automationOf } from '@veranda/targets';
import { type Delivery, type Health, NOT_OBSERVED, nameOf, type Report, refNamed, stubOf, type Tool } from './delivery';

const HEALTH = new Map<unknown, Health>([
  ['Healthy', 'healthy'],
  ['Progressing', 'progressing'],
  ['Degraded', 'degraded'],
  ['Missing', 'degraded'],
  ['Suspended', 'suspended'],
]);

export const argoCd: Tool = {
  needs: ['applications.argoproj.io'],
  deliveries: (lists) => lists.flat().flatMap(deliveriesOf),
};

/** One for each of its sources in git, be it only for values files. */
function deliveriesOf(application: Value): Delivery[] {
  const spec = mapAt(application, 'spec') ?? {};
  const sources = sourcesIn(spec);
  return sources.flatMap((source, at): Delivery | [] => {
    if (!isMap(source) || source.chart) return [];
    return {
      tool: 'Argo CD',
      object: nameOf(application),
      url: stringAt(source, 'repoURL') ?? '',
      ref: refNamed(stringAt(source, 'targetRevision') ?? ''),
      path: joinPaths(stringAt(source, 'path') ?? ''),
      use: { by: 'argo-cd', name: identityOf(application).name, spec, source },
      ...reportOf(application, at),
      prunes: automationOf(application)?.prune === true,
      // It does not say which of several sources an object came from.
      inventory: sources.length > 1 ? [] : listAt(application, 'status', 'resources').map(stubFor),
    };
  });
}

function reportOf(application: Value, source: number): Report {
  const [spec, status] = [mapAt(application, 'spec') ?? {}, mapAt(application, 'status') ?? {}];
  const commitIn = (holder: Value | undefined): string | undefined =>
    stringAt(holder, 'revisions', source) ?? stringAt(holder, 'revision');
  const known = {
    commit: commitIn(status.sync) ?? '',
    health: HEALTH.get(stringAt(status, 'health', 'status')) ?? 'unknown',
  };
  if (annotationOf(mapAt(application) ?? {}, 'argocd.argoproj.io/skip-reconcile') === 'true')
    return { ...known, state: 'suspended', message: 'It has the annotation argocd.argoproj.io/skip-reconcile.' };

  // A SyncError repeats what the operation says, and that also names its commit.
  const error = listAt(status, 'conditions').find((it) => /(?<!^Sync)Error$/.test(stringAt(it, 'type') ?? ''));
  if (error) return { ...known, state: 'unknown', message: '', failure: { message: stringAt(error, 'message') ?? '' } };
  const compared = stringAt(status, 'sync', 'status');
  if (compared !== 'Synced' && compared !== 'OutOfSync')
    return { ...known, state: 'unknown', message: 'Argo CD has not compared it with git.' };
  if (!isObserved(spec, mapAt(status, 'sync', 'comparedTo')))
    return { ...known, state: 'pending', message: NOT_OBSERVED };

  const operation = mapAt(status, 'operationState') ?? {};
  const isRunning = operation.phase === 'Running' || operation.phase === 'Terminating';
  // It stays Running for as long as it tries again.
  const hasFailed = isRunning
    ? Boolean(operation.retryCount)
    : operation.phase === 'Failed' || operation.phase === 'Error';
  const attempted = commitIn(operation.syncResult) ?? commitIn(valueAt(operation, ['operation', 'sync']));
  const failure = hasFailed ? { message: causeOf(operation), commit: attempted } : undefined;
  if (isRunning) return { ...known, state: 'pending', health: 'progressing', message: 'A sync is under way.', failure };
  if (compared === 'Synced') return { ...known, state: 'applied', message: '', failure };
  const message = automationOf(application) ? 'The cluster differs from git.' : 'It waits for someone to sync it.';
  return { ...known, state: 'pending', message, failure };
}

/** An Application has no observed generation, but repeats the spec that it last compared. */
function isObserved(spec: ValueMap, compared: ValueMap | undefined): boolean {
  // Argo CD may fill in the one of `server` and `name` that the spec leaves out.
  const hasDestination = Object.entries(mapAt(spec, 'destination') ?? {}).every(
    ([key, value]) => !value || value === valueAt(compared, ['destination', key]),
  );
  return hasDestination && sameValue(withoutBlanks(sourcesIn(spec)), withoutBlanks(sourcesIn(compared ?? {})));
}

/** What Go leaves out when it writes the spec again. */
function withoutBlanks(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (!isMap(value)) return value;
  const kept = Object.entries(value).map(([key, it]) => [key, withoutBlanks(it)] as const);
  return Object.fromEntries(kept.filter(([, it]) => it && (typeof it !== 'object' || Object.keys(it).length > 0)));
}

/** The operation's own message may say no more than that some task failed. */
function causeOf(operation: ValueMap): string {
  const message = stringAt(operation, 'message') ?? '';
  const failed = listAt(operation, 'syncResult', 'resources').find(
    (it) => stringAt(it, 'status') === 'SyncFailed' || stringAt(it, 'hookPhase') === 'Failed',
  );
  const own = stringAt(failed, 'message') ?? '';
  return message.includes(own)
    ? message
    : `${message}: ${stringAt(failed, 'kind')}/${stringAt(failed, 'name')}: ${own}`;
}

function sourcesIn(spec: ValueMap): Value[] {
  const several = listAt(spec, 'sources');
  return several.length > 0 ? [...several] : [spec.source ?? null];
}

function stubFor(entry: Value): ValueMap {
  const fields = ['group', 'version', 'kind', 'namespace', 'name'];
  return stubOf(Object.fromEntries(fields.map((field) => [field, stringAt(entry, field)])));
}
