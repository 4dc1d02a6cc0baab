import type { Actor } from '@veranda/store';
import {
  type Catalog,
  type DesiredState,
  describeObject,
  type ObjectDescription,
  readDesiredState,
  type VariantStatus,
} from '@veranda/workflow';
import type { Porch } from '../cluster/porch';
import { asControlFiles } from './porch-objects';
import { statusInPorch } from './variant-status';

export async function describeInPorch(
  catalog: Catalog,
  porch: Porch,
  key: string,
  actor: Actor,
): Promise<ObjectDescription> {
  return describeObject(await viewOf(catalog, porch, actor), key);
}

/** A Porch's sets, and the variants that no set yields. */
export async function listInPorch(catalog: Catalog, porch: Porch, actor: Actor): Promise<ObjectDescription[]> {
  const view = await viewOf(catalog, porch, actor);
  const objects = [...(await view.desired()).objects.values()].filter(
    ({ role }) => role === 'set' || role === 'variant',
  );
  return Promise.all(objects.map(({ key }) => describeObject(view, key)));
}

async function viewOf(catalog: Catalog, porch: Porch, actor: Actor): Promise<Parameters<typeof describeObject>[0]> {
  const desired = readDesiredState((await asControlFiles(porch, actor)).files);
  return {
    desired: async (): Promise<DesiredState> => desired,
    find(name): VariantStatus | undefined {
      const object = porch.variants.items.get(name);
      return object && statusInPorch(catalog, porch, object);
    },
  };
}
