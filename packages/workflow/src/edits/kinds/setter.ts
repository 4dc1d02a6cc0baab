import {
  type FieldPath,
  folderOf,
  isKptfilePath,
  joinPaths,
  listAt,
  readPackage,
  stringAt,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { catalogNameOf, resolveImage } from '@veranda/render';
import { withField } from '@veranda/targets';
import { z } from 'zod';
import { type Applied, changeResources, type EditKind } from './kind';

const schema = z.object({ name: z.string(), value: z.string() });

export const setterEdit: EditKind<z.infer<typeof schema>> = {
  schema,
  subject: 'files',
  titleOf: ({ name }) => `Set the setter ${name}`,
  apply({ name, value }, files): Applied {
    const configs = new Set(
      readPackage(files).resources.flatMap(({ file, value: kptfile }) =>
        (isKptfilePath(file) ? listAt(kptfile, 'pipeline', 'mutators') : [])
          .filter(appliesSetters)
          .map((step) => joinPaths(folderOf(file), stringAt(step, 'configPath') ?? '')),
      ),
    );
    return changeResources(files, (resource, { file }) => {
      const inSteps = listAt(resource, 'pipeline', 'mutators').flatMap((step, at): FieldPath[] =>
        appliesSetters(step) ? [['pipeline', 'mutators', at, 'configMap', name]] : [],
      );
      const places = isKptfilePath(file) ? inSteps : configs.has(file) ? [['data', name]] : [];
      const present = places.filter((path) => valueAt(resource, path) !== undefined);
      if (present.length === 0) return undefined;
      return present
        .filter((path) => String(valueAt(resource, path)) !== value)
        .reduce((sofar, path) => withField(sofar, path, value) as ValueMap, resource);
    });
  },
};

function appliesSetters(step: Value): boolean {
  return catalogNameOf(resolveImage(stringAt(step, 'image') ?? '')) === 'apply-setters';
}
