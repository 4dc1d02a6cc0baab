import type { Actor } from '@veranda/store';
import type { Catalog } from '../../catalog/catalog';
import { type Intentions, readIntentions } from '../../variants/intentions';
import { describeObject, type ObjectDescription } from '../../variants/listing';
import type { VariantStatus } from '../../variants/variants-api';
import type { Porch } from './porch';
import { asControlFiles } from './porch-objects';
import { statusInPorch } from './porch-variants';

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
  const objects = [...(await view.intentions()).objects.values()].filter(
    ({ role }) => role === 'set' || role === 'variant',
  );
  return Promise.all(objects.map(({ key }) => describeObject(view, key)));
}

async function viewOf(catalog: Catalog, porch: Porch, actor: Actor): Promise<Parameters<typeof describeObject>[0]> {
  const intentions = readIntentions((await asControlFiles(porch, actor)).files);
  return {
    intentions: async (): Promise<Intentions> => intentions,
    find(name): VariantStatus | undefined {
      const object = porch.variants.items.get(name);
      return object && statusInPorch(catalog, porch, object);
    },
  };
}
