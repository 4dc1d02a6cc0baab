import { type Files, fingerprint, groupBy, remembered } from '@veranda/krm';
import {
  type Address,
  type Conflict,
  digest,
  type Editor,
  mapSides,
  type Overwriting,
  otherThan,
  type Resolution,
  readField,
  type Sides,
  type Subject,
} from '@veranda/merge';

/** In place of a function's name, for a value that a variant injects. */
export const INJECTION = "the variant's injection";

/** A value that a person wrote or chose, and that the pipeline overwrites. */
export interface Overwrite extends Omit<Overwriting, 'by'> {
  /** As the merge's other conflicts would name it. */
  readonly subject: Subject;
  /** Its file in the base, on `side` before the render, and on the other side after it. */
  readonly sources: Sides<Files>;
  readonly addresses: Sides<Address>;
  /** Set if it is not the pipeline but the build of this folder that overwrites it. */
  readonly overlay?: string | undefined;
  /** The other overlays whose builds make the same of it. */
  readonly alike?: readonly string[] | undefined;
  /** Set if `overlay` names a chart or a declared target: its folder, and the files of it that the two sides changed. */
  readonly target?: { readonly path: string; readonly inputs: readonly string[] } | undefined;
  /** Set if the person's value comes from a patch too. Its `sources` are then built ones, and no file holds it there. */
  readonly isPatched?: boolean | undefined;
  readonly resolution: Resolution | null;
  /** The files that the resolution changed, by which it can be taken back. */
  readonly edit: { readonly before: Files; readonly after: Files } | null;
}

export const idOf = remembered(
  ({ subject: { file, resource, path }, sources, addresses, side, overlay }: Overwrite): string => {
    // Overlays that make different values of one field are different questions.
    const held = (name: Editor): string => fingerprint(readField(sources[name], addresses[name]).value);
    const values = overlay === undefined ? [] : [held('local'), held('upstream')].sort();
    return digest(fingerprint(['overwrite', file, resource, addresses[side].mark, [...path], ...values])).slice(0, 16);
  },
);

export function conflictOf(overwrite: Overwrite): Conflict {
  const { subject, sources, addresses, side, setters, resolution, alike } = overwrite;
  const fields = mapSides(sources, (files, name) => readField(files, addresses[name]));
  const values = mapSides(fields, ({ value }) => value);
  const origin = addresses[side].mark ?? subject.file;
  const question = ['overwrite', origin, [...subject.path], side, overwrite.function, [...setters]];
  return {
    id: idOf(overwrite),
    ...subject,
    kind: subject.path.length > 0 ? 'field' : 'resource',
    ...values,
    sides: mapSides(fields, ({ present, text, place }) => ({ present, text, place })),
    canKeepBoth: false,
    canType: overwrite.isPatched ? null : 'yaml',
    signature: digest(fingerprint([...question, ...Object.values(values).map(fingerprint)])),
    resolution,
    overwrite: {
      side,
      by: overwriterOf(overwrite),
      function: overwrite.function + (alike ? ` and ${alike.length} more` : ''),
      setters,
    },
  };
}

function overwriterOf({ overlay, function: name }: Overwrite): Overwriting['by'] {
  if (overlay !== undefined) return 'build';
  return name === INJECTION ? 'injection' : 'pipeline';
}

/** Whether its resolution asks for a person's value, and not for the pipeline's. */
export function isKept({ resolution, side }: Overwrite): boolean {
  return resolution !== null && !('take' in resolution && resolution.take === otherThan(side));
}

/** Its address in a draft, which may hold the person's value or the pipeline's. The two may name a list's entry apart. */
export function addressIn(files: Files, { addresses, side }: Overwrite): Address {
  const [written, rendered] = [addresses[side], addresses[otherThan(side)]];
  return readField(files, written).present ? written : rendered;
}

/** One for each question, which is then decided for all its overlays. */
export function acrossOverlays(found: readonly Overwrite[]): Overwrite[] {
  return [...groupBy(found, idOf).values()].flatMap(([first, ...rest]) => {
    const others = rest.filter(({ side }) => side === first?.side);
    if (!first || others.length === 0) return first ?? [];
    const inputs = [...new Set([first, ...others].flatMap(({ target }) => target?.inputs ?? []))];
    const target = first.target && { ...first.target, inputs };
    return { ...first, target, alike: others.flatMap(({ overlay }) => overlay ?? []) };
  });
}

/** Adds those that are about other fields. One with another value takes the place of what it was written over. */
export function withNewOverwrites(known: readonly Overwrite[], found: readonly Overwrite[]): Overwrite[] {
  const ids = new Set(known.map(idOf));
  return [...superseded(known, found), ...found.filter((overwrite) => !ids.has(idOf(overwrite)))];
}

export function superseded(known: readonly Overwrite[], found: readonly Overwrite[]): Overwrite[] {
  const written = ({ sources, addresses, side }: Overwrite): string =>
    fingerprint(readField(sources[side], addresses[side]).value);
  return known.map((old) => found.find((one) => idOf(one) === idOf(old) && written(one) !== written(old)) ?? old);
}

export function onlyFiles(files: Files, paths: readonly string[]): Files {
  return new Map([...files].filter(([path]) => paths.includes(path)));
}
