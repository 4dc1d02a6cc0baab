import { isMap, stringAt, type ValueMap } from '@veranda/krm';
import { type Actor, hasStatus, pathTo } from '@veranda/store';
import { dataOf } from '@veranda/targets';
import { z } from 'zod';
import type { Cluster } from '../cluster';
import { namespaceOf } from '../sync/dependents';
import { type Delivery, valueSourcesOf } from '../tools/delivery';
import type { Trial } from './dry-run';

const object = z.custom<ValueMap>((value) => isMap(value as ValueMap));

/** The ConfigMaps and Secrets that a Flux Kustomization substitutes from, as far as the person may read them. */
export async function valuesOf(
  { client }: Cluster,
  { use, object: name }: Delivery,
  actor: Actor,
): Promise<ValueMap[]> {
  const references = valueSourcesOf(use);
  const found = references.map(async (reference) => {
    const [kind = '', wanted = ''] = [stringAt(reference, 'kind'), stringAt(reference, 'name')];
    const path = pathTo('v1', namespaceOf(name), kind === 'Secret' ? 'secrets' : 'configmaps', wanted);
    const empty = isMap(reference) && reference.optional === true ? { kind, metadata: { name: wanted } } : [];
    return client.find(path, object, { actor }).then(
      (live) => live ?? empty,
      (error: unknown) => (hasStatus(error, 403) ? [] : Promise.reject(error)),
    );
  });
  return (await Promise.all(found)).flat();
}

/** A value from a Secret may be substituted into any resource, where nothing else would know it for a secret. */
export function withoutSecretValues(trials: readonly Trial[], sources: readonly ValueMap[]): Trial[] {
  const secrets = sources
    .flatMap((source) => (source.kind === 'Secret' ? [...dataOf(source).values()] : []))
    .flatMap((value) => value?.replaceAll('\n', '') || []);
  const quotes = (value: unknown): boolean =>
    secrets.some((secret) => JSON.stringify(value ?? '').includes(JSON.stringify(secret).slice(1, -1)));
  return trials.map((trial) => ({
    ...trial,
    message: secrets.reduce((message, secret) => message.replaceAll(secret, '…'), trial.message),
    changes: trial.changes.map((change) =>
      quotes(change.before) || quotes(change.after) ? { ...change, before: undefined, after: undefined } : change,
    ),
  }));
}
