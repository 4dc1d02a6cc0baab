import {
  baseNameOf,
  cloneValue,
  editDocument,
  editYamlFile,
  ensureMap,
  fingerprint,
  identityOf,
  isMap,
  joinPaths,
  mapAt,
  setField,
  type ValueMap,
} from '@veranda/krm';
import type { Declaration, Recipe } from '../declared/declared-target';
import type { Declarer, Deployed, Installation } from '../declared/installation';

/** What Flux's two kinds of declaration have in common. */
export const FLUX_NAMING: Pick<Declarer, 'nameOf'> = {
  nameOf({ object }, installation): string {
    const { kind, namespace, name } = identityOf(object);
    return `${installation.name}#${joinPaths(kind, namespace, name)}`;
  },
};

export function deployedByFlux(declaration: Declaration, installation: Installation, recipe: Recipe): Deployed[] {
  const deployment = {
    tool: 'flux',
    name: identityOf(declaration.object).name,
    cluster: baseNameOf(installation.name),
  } as const;
  return [{ name: FLUX_NAMING.nameOf(declaration, installation), recipe, deployment }];
}

/** A variable that its own Kustomization could not fill in. */
export async function inheritedGaps({ object, by }: Declaration): Promise<string[]> {
  const isUnfilled = by.kind === 'flux-kustomization' && fingerprint(object.spec).includes('${');
  const { status, reason = '' } = isUnfilled ? await by.build() : { status: 'built' };
  return status === 'incomplete' ? [reason] : [];
}

/** `commonMetadata` goes on each object itself, and not on its templates or selectors. */
export function withCommonMetadata(built: string, metadata: ValueMap): string {
  return editYamlFile(built, ({ document }) => {
    if (!isMap(document.value)) return undefined;
    const value = cloneValue(document.value);
    for (const key of ['labels', 'annotations']) {
      for (const [name, text] of Object.entries(mapAt(metadata, key) ?? {}))
        setField(ensureMap(value, 'metadata', key), name, text);
    }
    return editDocument(document, value);
  });
}
