import { type Files, filesFromTexts, isScalar, parseYaml, textOf } from '@veranda/krm';
import type { Item } from '../fields/item';
import { planOf } from '../fields/plans';
import type { Spot } from '../fields/spot';
import type { Attempt } from '../fields/units';
import type { Sides } from '../model';
import { EDITORS, type Editor, mapSides, mergeLayout } from '../sides';

/** Whether a text is YAML or JSON that holds only maps and lists, and so no key twice. */
export function isData(text: string): boolean {
  const documents = parseYaml(text).parts.map(({ document }) => document);
  return documents.some(({ root }) => root) && documents.every(({ fault, value }) => !fault && !isScalar(value));
}

/** Merges the YAML or JSON in a string as a file, for either side's preference. Undefined for any other string. */
export function embeddedMerge(spot: Spot, texts: Sides<string>): ((prefer: Editor) => Attempt) | undefined {
  const { scope, topic } = spot;
  const written = Object.values(texts).filter((text) => text !== '');
  const isJson = written.every((text) => /^\s*[[{]/.test(text));
  // Many a sentence is a line of YAML.
  const isFile = isJson || written.some((text) => text.includes('\n'));
  const { mergeEmbedded } = scope;
  if (!mergeEmbedded || !isFile || !EDITORS.every((side) => texts[side]) || !written.every(isData)) return undefined;

  const file = isJson ? 'embedded.json' : 'embedded.yaml';
  const sources = mapSides(texts, (text): Files => filesFromTexts(text === '' ? {} : { [file]: text }));
  const endsLine = mergeLayout(mapSides(texts, (text) => text.endsWith('\n')));
  return (prefer) => {
    const { files, conflicts, notices } = mergeEmbedded(sources, { prefer });
    const text = textOf(files.get(file)) ?? '';
    return {
      plan: { ...planOf(spot.items.local as Item), value: endsLine ? text : text.replace(/\r?\n$/, '') },
      conflicts: conflicts.map((conflict) => ({ ...conflict, resource: topic.resource })),
      notices: notices.map(({ message }) => ({ ...topic, message })),
    };
  };
}
