import type { KindSchema } from '@veranda/api';
import { cloneValue, DEFINITIONS, isMap, KUBERNETES_OPEN_API, mapAt, type ValueMap } from '@veranda/krm';
import { kubernetesDocs } from './kubernetes-docs';

const REFERENCE = new RegExp(`"${DEFINITIONS}([^"]+)"`, 'g');

/** A definition of the Kubernetes API with all that it refers to. The snapshot has no words, so they are added here. */
export function kubernetesSchema(root: string): KindSchema {
  const definitions: ValueMap = {};
  const needed = new Set([root]);
  for (const name of needed) {
    const source = mapAt(KUBERNETES_OPEN_API, 'definitions', name) ?? {};
    for (const [, other = ''] of JSON.stringify(source).matchAll(REFERENCE)) needed.add(other);
    definitions[name] = described(name, source);
  }
  return { schema: { $ref: DEFINITIONS + root }, definitions };
}

function described(name: string, source: ValueMap): ValueMap {
  const docs = kubernetesDocs[name.split('.').slice(-3).join('.')];
  const definition = cloneValue(source);
  if (docs?.description) definition.description = docs.description;
  for (const [field, description] of Object.entries(docs?.fields ?? {})) {
    const property = mapAt(definition, 'properties')?.[field];
    if (isMap(property)) property.description = description;
  }
  return definition;
}
