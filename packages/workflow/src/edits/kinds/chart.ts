import {
  baseNameOf,
  type FieldPath,
  identityOf,
  isKustomization,
  listAt,
  stringAt,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { withField } from '@veranda/targets';
import { z } from 'zod';
import { cannotEdit, changeResources, type EditKind } from './kind';

const schema = z.object({ name: z.string(), version: z.string() });

export const chartEdit: EditKind<z.infer<typeof schema>> = {
  schema,
  subject: 'declarations',
  titleOf: ({ name, version }) => `Set the chart ${name} to ${version}`,
  apply: ({ name, version }, files) =>
    changeResources(files, (resource, { file }) => {
      const paths = versionFields(resource, isKustomization(file, resource), name);
      return paths.length > 0
        ? paths.reduce((value, path) => withField(value, path, version) as ValueMap, resource)
        : undefined;
    }),
};

function versionFields(resource: ValueMap, isOfKustomize: boolean, chart: string): FieldPath[] {
  const beside = (at: FieldPath, nameKey: string, versionKey: string): FieldPath[] =>
    stringAt(resource, ...at, nameKey) === chart ? [[...at, versionKey]] : [];
  const inList = (at: FieldPath, nameKey: string, versionKey: string): FieldPath[] =>
    listAt(resource, ...at).flatMap((_item, index) => beside([...at, index], nameKey, versionKey));
  const inSources = (...spec: FieldPath): FieldPath[] => [
    ...beside([...spec, 'source'], 'chart', 'targetRevision'),
    ...inList([...spec, 'sources'], 'chart', 'targetRevision'),
  ];
  if (isOfKustomize) return inList(['helmCharts'], 'name', 'version');
  const { group, kind } = identityOf(resource);
  switch (`${kind}.${group}`) {
    case 'HelmRelease.helm.toolkit.fluxcd.io':
      return beside(['spec', 'chart', 'spec'], 'chart', 'version');
    case 'HelmChart.source.toolkit.fluxcd.io':
      return beside(['spec'], 'chart', 'version');
    case 'OCIRepository.source.toolkit.fluxcd.io': {
      // A digest wins over a range, and that over a tag.
      const has = (key: string): boolean => valueAt(resource, ['spec', 'ref', key]) !== undefined;
      const isMeant = baseNameOf(stringAt(resource, 'spec', 'url') ?? '') === chart && !has('digest');
      return isMeant ? [['spec', 'ref', has('semver') ? 'semver' : 'tag']] : [];
    }
    case 'Application.argoproj.io':
      return inSources('spec');
    case 'ApplicationSet.argoproj.io':
      return inSources('spec', 'template', 'spec').flatMap((path) => fieldsBehind(resource, path));
    default:
      return [];
  }
}

/** A version in a template may come from the set's lists, which then keep deciding it. */
function fieldsBehind(set: ValueMap, path: FieldPath): FieldPath[] {
  const template = stringAt(set, ...path) ?? '';
  if (!template.includes('{{')) return [path];
  const [, parameter = ''] = /^\{\{\s*\.?([\w.]+)\s*\}\}$/.exec(template) ?? [];
  const inGenerators = (at: FieldPath): FieldPath[] =>
    listAt(set, ...at, 'generators').flatMap((_generator, index) => {
      const own = [...at, 'generators', index];
      const elements = listAt(set, ...own, 'list', 'elements').map((_it, place) => [...own, 'list', 'elements', place]);
      return [
        ...elements.map((element) => [...element, ...parameter.split('.')]),
        ...['matrix', 'merge'].flatMap((key) => inGenerators([...own, key])),
      ];
    });
  const fields = inGenerators(['spec']).filter((field) => valueAt(set, field) !== undefined);
  if (fields.length > 0) return fields;
  throw cannotEdit(`The ApplicationSet ${identityOf(set).name} takes its version from ${template}. Edit that by hand.`);
}
