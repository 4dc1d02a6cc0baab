import { cloneValue, isKptfilePath, isMap, listAt, stringAt } from '@veranda/krm';
import { catalogNameOf, resolveImage, splitImage } from '@veranda/render';
import { z } from 'zod';
import { changeResources, type EditKind } from './kind';

const schema = z.object({ image: z.string(), version: z.string() });

export const functionVersionEdit: EditKind<z.infer<typeof schema>> = {
  schema,
  subject: 'files',
  titleOf: ({ image, version }) => `Set the function ${nameOf(image)} to ${version}`,
  apply: ({ image, version }, files) =>
    changeResources(files, (resource, { file }) => {
      if (!isKptfilePath(file)) return undefined;
      const kptfile = cloneValue(resource);
      const steps = ['mutators', 'validators']
        .flatMap((stage) => listAt(kptfile, 'pipeline', stage))
        .filter(isMap)
        .filter((step) => nameOf(stringAt(step, 'image') ?? '') === nameOf(image));
      for (const step of steps) {
        if (step.tag === undefined) step.image = `${splitImage(String(step.image)).repository}:${version}`;
        else step.tag = version;
      }
      return steps.length > 0 ? kptfile : undefined;
    }),
};

/** The catalog has had several registries. */
function nameOf(written: string): string {
  const image = resolveImage(written);
  return catalogNameOf(image) ?? image.repository;
}
