import { groupBy, identityOf, isMap, listAt, mapAt, stringAt, type ValueMap, VerandaError } from '@veranda/krm';
import { unbuildable } from '../declared/declared-target';
import type { Declarer, Deployed, Installation } from '../declared/installation';
import { checkedValuesIn, mergeValues, withField } from '../values/values';
import { ARGO_GROUP, argoNameOf, deployedByArgo } from './application';
import { generate } from './generators';
import { withMergePatch } from './merge-patch';
import { templatesOf } from './templates';

export const argoApplicationSet: Declarer = {
  group: ARGO_GROUP,
  kind: 'ApplicationSet',
  declares: 'argo-application-set',
  nameOf: argoNameOf,
  async read(declaration, installation): Promise<Deployed[]> {
    const { object, by } = declaration;
    const { applications, faults } = await applicationsOf(object, installation);

    // The set stands for the Applications that are not known.
    const rest = faults.slice(0, 1).map((fault) => ({
      name: argoNameOf(declaration),
      recipe: unbuildable('argo-application-set', object.spec ?? null, fault),
    }));
    return [
      ...(await Promise.all(
        applications.map((application) => deployedByArgo({ object: application, by }, installation)),
      )),
      ...rest,
    ];
  },
};

/** The Applications that a set makes, and why some may be missing. */
async function applicationsOf(
  set: ValueMap,
  installation: Installation,
): Promise<{ applications: ValueMap[]; faults: VerandaError[] }> {
  const spec = mapAt(set, 'spec') ?? {};
  const templates = templatesOf(spec);
  const faults: VerandaError[] = [];
  const applications: ValueMap[] = [];
  for (const generator of listAt(spec, 'generators')) {
    try {
      const own = Object.values(mapAt(generator) ?? {}).map((settings) => mapAt(settings, 'template') ?? {});
      const template = own.reduce<ValueMap>(
        (merged, over) => mergeValues(merged, withoutBlanks(over)),
        mapAt(spec, 'template') ?? {},
      );
      for (const parameters of await generate(generator, { installation, templates })) {
        const filled = templates.fillAll(template, parameters) as ValueMap;
        const patch = checkedValuesIn(
          'templatePatch',
          templates.fill(stringAt(spec, 'templatePatch') ?? '', parameters),
        );
        // A patch cannot move an Application to another project.
        const patched = withMergePatch(filled, mapAt(withField(patch, ['spec', 'project'], undefined)) ?? {});
        applications.push({ apiVersion: `${ARGO_GROUP}/v1alpha1`, kind: 'Application', ...patched });
      }
    } catch (error) {
      if (!(error instanceof VerandaError)) throw error;
      faults.push(error);
    }
  }
  const names = applications.map((application) => identityOf(application).name);
  const [twice] = [...groupBy(names, (name) => name)].find(([, all]) => all.length > 1) ?? [];
  if (twice !== undefined) {
    const message = `It makes several Applications named ${twice}. Put a parameter that tells them apart in the name.`;
    faults.push(new VerandaError('invalid', 'bad-application-set', message));
  }
  return { applications, faults };
}

/** The schema makes a generator's template spell out fields that it does not mean to set. */
function withoutBlanks(map: ValueMap): ValueMap {
  return Object.fromEntries(
    Object.entries(map).flatMap(([key, value]) => (value ? [[key, isMap(value) ? withoutBlanks(value) : value]] : [])),
  );
}
