import { type FieldPath, isMap, stringAt, type Value, type ValueMap } from '@veranda/krm';
import { configSchema, requireConfig, text } from '../toolkit/config';
import { type BuiltInFunction, FunctionError } from '../toolkit/contract';
import { FIELD_SPECS_SCHEMA, fieldsNamedBy, readFieldSpecs } from '../toolkit/field-specs';
import { compilePattern } from '../toolkit/patterns';
import { optionalSetting } from '../toolkit/settings';

const CONTAINER_LISTS = ['containers', 'initContainers', 'ephemeralContainers'];

const settings = {
  name: text('A regular expression for the images to change, without tag or digest.'),
  newName: text('The new name.'),
  newTag: text('The new tag.'),
  digest: text('The new digest, which wins over newTag.'),
};

export const setImage: BuiltInFunction = {
  name: 'set-image',
  description: 'Changes the name, tag or digest of a container image.',
  configSchema: configSchema({
    data: { type: 'object', properties: settings, additionalProperties: true },
    image: { type: 'object', description: 'The image and what to change it to.', properties: settings },
    additionalImageFields: FIELD_SPECS_SCHEMA,
    fieldSpecs: FIELD_SPECS_SCHEMA,
  }),
  run(call): void {
    const config = requireConfig(call, 'ConfigMap', 'SetImage');
    const field = config.kind === 'ConfigMap' ? 'data' : 'image';
    const [name, newName, newTag, digest] = Object.keys(settings).map((key) => optionalSetting(config, field, key));
    if (!name) throw new FunctionError('The config has no `name`. Name the image to change.', config.at(field));
    const sources = [newName, digest ?? newTag].filter((source) => source !== undefined);
    if (sources.length === 0) {
      throw new FunctionError('The config needs one of `newName`, `newTag` or `digest`.', config.at(field));
    }
    const pattern = compilePattern(name);
    const newVersion = digest ? `@${digest.value}` : newTag && `:${newTag.value}`;
    const extra = readFieldSpecs(config, 'additionalImageFields');
    let count = 0;
    for (const item of call.items) {
      for (const path of [...imageFields(item.before), ...fieldsNamedBy(extra, item.before)]) {
        const image = stringAt(item.before, ...path);
        if (image === undefined) continue;
        const { repository, tagged } = splitImage(image);
        if (![repository, tagged, image].some((form) => pattern.matches(form))) continue;
        const changed = (newName?.value ?? repository) + (newVersion ?? image.slice(repository.length));
        item.set(path, changed, ...sources);
        if (changed !== image) count++;
      }
    }
    call.report({ severity: 'info', message: `Images changed: ${count}.` });
  },
};

/** A colon before the last slash belongs to the port of a registry. */
export function splitImage(image: string): { repository: string; tagged: string } {
  const [tagged = ''] = image.split('@');
  const colon = tagged.indexOf(':', tagged.lastIndexOf('/') + 1);
  return { repository: colon === -1 ? tagged : tagged.slice(0, colon), tagged };
}

/** Every list of containers, so that custom kinds' pod templates count too. A CRD only describes such lists. */
export function imageFields(resource: ValueMap): FieldPath[] {
  const search = (value: Value, path: FieldPath): FieldPath[] => {
    if (isMap(value)) return Object.entries(value).flatMap(([key, child]) => search(child, [...path, key]));
    if (!Array.isArray(value)) return [];
    const holdsContainers = CONTAINER_LISTS.includes(String(path.at(-1)));
    return value.flatMap((child, index) =>
      holdsContainers ? [[...path, index, 'image']] : search(child, [...path, index]),
    );
  };
  return resource.kind === 'CustomResourceDefinition' ? [] : search(resource, []);
}
