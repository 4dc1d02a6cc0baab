import { escape as escaped } from 'node:querystring';
import { type Files, filesFromTexts, textsOf } from '@veranda/krm';
import { type FoundSecrets, fieldOf, findSecrets } from './find-secrets';
import { helmValuesIn } from './helm-places';
import { keyedPlaces } from './keyed-places';
import { isReal, type Place } from './places';
import { SHORTEST_WORD } from './word-finder';

/** The name under which the Secrets of built output are searched. */
export const BUILT = 'built.yaml';
const OF_CHART = /(^|\/)(templates\/|Chart\.yaml$|values\.schema\.json$)/;
const NAMES_IMAGE = /(^|\.)(image|registry|repository|tag|digest|version|pullPolicy)$/;
const AMOUNT = /^[\d.]{1,6}[a-zA-Z]{0,2}$/;

/** The Secrets among built outputs, each once, as one text. */
export function secretDocumentsIn(outputs: readonly string[]): string {
  const isSecret = (text: string): boolean => /^kind: ["']?Secret\b/m.test(text);
  const documents = outputs.filter(isSecret).flatMap((text) => text.split(/^---[ \t]*\r?\n/m).filter(isSecret));
  return [...new Set(documents)].join('---\n');
}

/** A chart may put a value of any name into a Secret, or make it a part of one. The built Secret then holds its text. */
export function withHelmValues(found: FoundSecrets, resources: readonly string[]): FoundSecrets {
  const held = found.values.get(BUILT)?.join('\n') ?? '';
  const given = new Map(resources.flatMap(helmValuesIn).map((place) => [fieldOf(place), place.values[0] ?? '']));
  const fields = [...given].flatMap(([field, value]) =>
    value.length >= SHORTEST_WORD && !/^(true|false|null)$/.test(value) && held.includes(value) ? field : [],
  );
  return { ...found, fields: [...new Set([...found.fields, ...fields])] };
}

/** The values of some files that a build may put into a Secret. A chart's templates and its own description hold none. */
export function placesByFile(files: Files): Map<string, Place[]> {
  const isWorthMasking = ({ values: [value = ''] }: Place): boolean => value.length >= SHORTEST_WORD && isReal(value);
  return new Map(
    Object.entries(textsOf(files)).flatMap(([path, text]) => {
      const places = OF_CHART.test(path) ? [] : keyedPlaces(text).filter(isWorthMasking);
      return places.length > 0 ? [[path, places]] : [];
    }),
  );
}

/** The keys of those values that some built Secrets hold, whole or as a part. */
export function keysHeld(secrets: string, places: readonly Place[]): string[] {
  // A template may indent a value, or escape it for an address.
  const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const held = squeezed(
    findSecrets([filesFromTexts({ [BUILT]: secrets })])
      .values.get(BUILT)
      ?.join('\n') ?? '',
  );
  const isHeld = (value: string): boolean =>
    value.length >= SHORTEST_WORD && [squeezed(value), escaped(value)].some((form) => held.includes(form));
  return places.flatMap(({ key, values }) => (key !== undefined && values.some(isHeld) ? key : []));
}

/** Where no build tells: all but numbers, amounts and what names an image. */
export function keysThatMayBeHeld(places: readonly Place[]): string[] {
  return places.flatMap(({ key = '', values: [value = ''] }) =>
    NAMES_IMAGE.test(key) || AMOUNT.test(value) ? [] : key,
  );
}
