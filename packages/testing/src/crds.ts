import { readFileSync } from 'node:fs';
import { listAt, parseYaml, stringAt } from '@veranda/krm';
import { type Access, askApiServer, sendToApiServer } from './api-server';
import { waitUntilReady } from './daemon';
import { corpusPath } from './requirements';

/** Flux's and Argo CD's own, each named as `group_plural`. Resolves once they are served. */
export async function installCrds(cluster: Access, ...names: string[]): Promise<void> {
  for (const name of names) {
    const text = readFileSync(corpusPath('gitops', 'crds', `${name}.yaml`), 'utf8');
    const crd = parseYaml(text).parts.find(({ document }) => document.root)?.document.value;
    await sendToApiServer(cluster, 'POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', crd);
    const path = `/apis/${name.replace('_', `/${stringAt(listAt(crd, 'spec', 'versions')[0], 'name')}/`)}`;
    await waitUntilReady([], async () => (await askApiServer(cluster, 'GET', path)).status === 200);
  }
}
