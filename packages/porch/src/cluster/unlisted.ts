import type { ValueMap } from '@veranda/krm';
import { type Catalog, faultOf, settingsOf } from '@veranda/workflow';
import type { Porch } from './porch';

/** For each Repository of a Porch that is not among the catalog's, why not. */
export function unlistedRepositories(catalog: Catalog, porch: Porch): string[] {
  return [...porch.repositories.items].flatMap(([name, object]) => {
    const isShown = porch.keeps(catalog.find(porch.shownName(name)));
    const clash = 'Another repository has its name. Connect this cluster with a prefix.';
    return isShown ? [] : [`${name} is not listed. ${faultOf(settingsOf(object as ValueMap)) ?? clash}`];
  });
}
