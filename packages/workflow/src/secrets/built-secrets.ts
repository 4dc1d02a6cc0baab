import { type FoundSecrets, fieldOf } from './find-secrets';
import { helmValuesIn } from './helm-places';
import { SHORTEST_WORD } from './word-finder';

/** The name under which the Secrets of built output are searched. */
export const BUILT = 'built.yaml';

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
