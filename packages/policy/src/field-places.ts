import {
  baseNameOf,
  type FieldPath,
  type Files,
  isScalar,
  sameFile,
  textOf,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { type FieldPlace, placerIn } from '@veranda/render';
import { isValuesFileOfChart, likelyOrigins } from '@veranda/targets';

interface Field {
  readonly resource: ValueMap;
  readonly path: FieldPath;
  /** Whether the change from the earlier files has brought its fault. */
  readonly isNew?: boolean;
}

/** The line to change for each field, among the files that its target is built from. `earlier` is what those were. */
export function placesOfFields(inputs: Files, earlier: Files, fields: readonly Field[]): FieldPlace[] {
  const placeOf = placerIn(inputs, (resource, path) => settingOf({ resource, path }, inputs, earlier));
  const placeAmongEdited = placerIn(new Map([...inputs].filter(([path, file]) => !sameFile(file, earlier.get(path)))));
  const [outermost = ''] = inputs.keys();
  const isChanged = ({ file, line }: FieldPlace): boolean =>
    !linesOf(earlier, file).includes(linesOf(inputs, file)[line - 1] ?? '');
  return fields.map(({ resource, path, isNew }) => {
    const place = placeOf(resource, { code: 'wrong-value', path });
    // An overlay may now set the very value that its base has.
    const rivals =
      isNew && !isChanged(place)
        ? [placeAmongEdited(resource, { code: 'wrong-value', path }), settingOf({ resource, path }, inputs, earlier)]
        : [];
    const setting = rivals.find((it) => it?.file && isChanged(it));
    if (setting) return setting;
    return place.file ? place : (valueAround(path, inputs) ?? { file: outermost, line: 1 });
  });
}

/** A tag in `images`, or a chart's value, holds only a part of the field, or holds it under another name. */
function settingOf({ resource, path }: Field, inputs: Files, earlier: Files): FieldPlace | undefined {
  const value = valueAt(resource, path);
  if (!isScalar(value)) return undefined;
  const definesOthers = (file: string): boolean =>
    linesOf(inputs, file).includes(`kind: ${resource.kind}`) && !textOf(inputs.get(file))?.includes('{{');
  const settings = new Map([...inputs].filter(([file]) => !definesOthers(file)));
  const textAt = ({ file, line }: FieldPlace): string => linesOf(inputs, file)[line - 1] ?? '';
  const origins = likelyOrigins(settings, { resource, path, value }).filter((it) => !textAt(it).includes('{{'));
  // Of an image's name and its tag, the one that was just changed is the cause.
  const origin = origins.find((it) => !linesOf(earlier, it.file).includes(textAt(it))) ?? origins[0];
  return origin && { file: origin.file, line: origin.line };
}

/** For a field that a chart leaves out: the least nested value with its name or its parent's, such as `resources`. */
function valueAround(path: FieldPath, inputs: Files): FieldPlace | undefined {
  const keys = path.slice(path.findLastIndex((step) => typeof step === 'number') + 1).toReversed();
  const settings = [...inputs.keys()]
    .filter((file) => isValuesFileOfChart(baseNameOf(file)))
    .flatMap((file) => linesOf(inputs, file).map((text, at) => ({ file, line: at + 1, text })));
  const [found] = keys.flatMap((key) =>
    settings
      .filter(({ text }) => text.trimStart().startsWith(`${key}:`))
      .sort((a, b) => a.text.search(/\S/) - b.text.search(/\S/)),
  );
  return found && { file: found.file, line: found.line };
}

function linesOf(files: Files, path: string): string[] {
  return textOf(files.get(path))?.split(/\r?\n/) ?? [];
}
