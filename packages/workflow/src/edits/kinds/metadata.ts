import {
  ensureMap,
  type FieldPath,
  getField,
  labelValue,
  listAt,
  mapAt,
  qualifiedName,
  setField,
  stringifyYaml,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { deployedAmong, pathsFor, TEMPLATES } from '@veranda/render';
import { withField } from '@veranda/targets';
import { z } from 'zod';
import { badEdit, cannotEdit, changeResources, type EditKind, passes, resourceFilter } from './kind';

const schema = resourceFilter.extend({
  key: z.string(),
  value: z.string().nullable(),
  templates: z.boolean().optional(),
});

type Spec = z.infer<typeof schema>;

/** It changes the resources' own metadata, that of their pod templates if asked, and never a selector. */
export function metadataEdit(noun: 'label' | 'annotation'): EditKind<Spec> {
  const field = `${noun}s`;
  const withEntry = (resource: ValueMap, owner: FieldPath, { key, value }: Spec): ValueMap => {
    const at = [...owner, 'metadata', field];
    if (value === null && valueAt(resource, [...at, key]) === undefined) return resource;
    const entries = mapAt(withField(mapAt(resource, ...at), [key], value ?? undefined)) ?? {};
    return withField(resource, at, Object.keys(entries).length > 0 ? entries : undefined) as ValueMap;
  };
  return {
    schema,
    subject: 'output',
    titleOf({ key, value }): string {
      const [keyFault, valueFault] = [qualifiedName(key), noun === 'label' && labelValue(value ?? '')];
      if (keyFault) throw badEdit(`The key must be ${keyFault}.`);
      if (valueFault) throw badEdit(`A label's value must be ${valueFault}.`);
      return `${value === null ? 'Remove' : 'Set'} the ${noun} ${key}`;
    },
    apply: (spec, files) =>
      changeResources(
        files,
        (resource) => {
          if (!passes(spec, resource)) return undefined;
          const templates = spec.templates ? pathsFor(TEMPLATES, resource).map((path) => path.split('/')) : [];
          if (noun === 'label' && templates.length > 0) refuseIfSelectedBy(resource, spec);
          const owners = [[], ...templates.filter((path) => mapAt(resource, ...path))];
          return owners.reduce((sofar, owner) => withEntry(sofar, owner, spec), resource);
        },
        deployedAmong,
      ),
    tolerates: ({ templates }, path) => path[0] === 'metadata' || (templates === true && path.at(-3) === 'metadata'),
    inKustomization({ key, value, kind, name, templates = false }, kustomization): void {
      if (noun === 'label' && value !== null && !kind && !name) {
        const entries = listAt(kustomization, 'labels');
        const fits = (entry: ValueMap[string]): boolean =>
          !getField(entry, 'includeSelectors') &&
          !getField(entry, 'fields') &&
          !!getField(entry, 'includeTemplates') === templates;
        const pairs = mapAt(entries.findLast(fits), 'pairs');
        if (pairs) setField(pairs, key, value);
        else
          kustomization.labels = [
            ...entries,
            { pairs: { [key]: value }, ...(templates && { includeTemplates: true }) },
          ];
      } else if (value !== null && !kind && !name && templates)
        setField(ensureMap(kustomization, 'commonAnnotations'), key, value);
      else {
        // `commonAnnotations` always reaches the pod templates. A patch with a target may name any kind and name.
        const patch = stringifyYaml({
          apiVersion: 'v1',
          kind: kind || 'Any',
          metadata: { name: name || 'any', [field]: { [key]: value } },
        });
        kustomization.patches = [
          ...listAt(kustomization, 'patches'),
          { target: { ...(kind && { kind }), name: name || '.*' }, patch },
        ];
      }
    },
  };
}

function refuseIfSelectedBy(resource: ValueMap, { key, value }: Spec): void {
  const selector = mapAt(resource, 'spec', 'selector', 'matchLabels') ?? mapAt(resource, 'spec', 'selector');
  if ((getField(selector, key) ?? value) !== value)
    throw cannotEdit(
      `A ${resource.kind} selects its pods by ${key}, and a selector is never changed. Leave pod templates out.`,
    );
}
