import { getField, listAt, mapAt, stringAt, type ValueMap } from '@veranda/krm';
import { deployedAmong, imageFields, splitImage } from '@veranda/render';
import { withField } from '@veranda/targets';
import { z } from 'zod';
import { badEdit, changeResources, type EditKind } from './kind';

const schema = z.object({
  name: z.string(),
  newName: z.string().optional(),
  newTag: z.string().optional(),
  digest: z.string().optional(),
});

type Spec = z.infer<typeof schema>;

export const imageEdit: EditKind<Spec> = {
  schema,
  subject: 'charts',
  titleOf(spec): string {
    if (splitImage(spec.name).repository !== spec.name) throw badEdit('Name the image without its tag or digest.');
    if (!spec.newName && !spec.newTag && !spec.digest) throw badEdit('Give the image a new name, tag or digest.');
    return `Set the image ${spec.name} to ${changed(spec, spec.name)}`;
  },
  apply: (spec, files) =>
    changeResources(
      files,
      (resource) => {
        let value: ValueMap | undefined;
        for (const path of imageFields(resource)) {
          const image = stringAt(resource, ...path);
          if (image && splitImage(image).repository === spec.name)
            value = withField(value ?? resource, path, changed(spec, image)) as ValueMap;
        }
        return value;
      },
      deployedAmong,
    ),
  inKustomization({ name, newName, newTag, digest }, kustomization): void {
    const entries = listAt(kustomization, 'images');
    const found = entries.find((it) => (getField(it, 'newName') ?? getField(it, 'name')) === name);
    const entry = mapAt(found) ?? { name };
    if (newName) entry.newName = newName;
    for (const [key, value] of Object.entries(newTag || digest ? { newTag, digest } : {})) {
      if (value) entry[key] = value;
      else delete entry[key];
    }
    if (!found) kustomization.images = [...entries, entry];
  },
};

/** A new tag drops the old digest, which would otherwise still decide what runs. */
function changed({ name, newName = name, newTag, digest }: Spec, image: string): string {
  const version = (newTag ? `:${newTag}` : '') + (digest ? `@${digest}` : '');
  return newName + (version || image.slice(name.length));
}
