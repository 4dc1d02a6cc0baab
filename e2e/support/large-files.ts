import { readFileSync } from 'node:fs';
import type { Revision } from '@veranda/api';
import { corpusPath } from '@veranda/testing';
import type { Client } from './client';

export const LARGE_FILE = 'argo-applicationset-crd.yaml';

/** Two revisions of a package that holds the corpus's largest files: two releases of one CRD, of about 1 MB each. */
export async function publishLargeFiles(api: Client): Promise<{ first: Revision; second: Revision }> {
  const from = (folder: string): Record<string, string> => ({
    [LARGE_FILE]: readFileSync(corpusPath('packages/nephio-catalog/nephio/optional', folder, LARGE_FILE), 'utf8'),
  });
  await api.register('large');
  const first = await api.publish(await api.create('large/argo/first'), from('argo-cd-core'));
  const copy = await api.create('large/argo/second', { type: 'copy', from: first.id });
  return { first, second: await api.publish(copy, from('argo-cd-full')) };
}
