import type { ObjectPlan, Revision, Variant } from '@veranda/api';
import { stringifyYaml, type ValueMap } from '@veranda/krm';
import type { Client } from './client';

const GROUP = 'config.porch.kpt.dev';

export function variantYaml(name: string, spec: ValueMap): string {
  return stringifyYaml({ apiVersion: `${GROUP}/v1alpha1`, kind: 'PackageVariant', metadata: { name }, spec });
}

export function setYaml(name: string, spec: ValueMap): string {
  return stringifyYaml({ apiVersion: `${GROUP}/v1alpha2`, kind: 'PackageVariantSet', metadata: { name }, spec });
}

export function repositoryYaml(name: string, repo: string, labels: ValueMap = {}, directory = '/'): string {
  const spec = { type: 'git', deployment: true, git: { repo, branch: 'main', directory } };
  return stringifyYaml({ apiVersion: `${GROUP}/v1alpha1`, kind: 'Repository', metadata: { name, labels }, spec });
}

export function configMapYaml(name: string, data: ValueMap, labels?: ValueMap): string {
  return stringifyYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...(labels && { labels }) }, data });
}

export function apply(api: Client, ...objects: string[]): Promise<ObjectPlan> {
  return api.call('POST /objects', { body: { yaml: objects.join('---\n') } });
}

/** A variant once the reconciler has nothing more to do for it. */
export async function settled(api: Client, name: string): Promise<Variant> {
  const { items } = await api.call('POST /variants/reconcile', { body: { names: [name] } });
  return items[0] as Variant;
}

/** The draft of a reconciled variant, or what is published if it has none. */
export async function targetOf(api: Client, name: string): Promise<Revision> {
  const { target, ready } = await settled(api, name);
  if (!target) throw new Error(`${name} has no package: ${ready.message}`);
  return api.revision(target.id);
}
