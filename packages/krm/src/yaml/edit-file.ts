import type { YamlDocument } from './nodes';
import { type PlacedPart, parseYaml, printYaml } from './yaml-file';

/** Rewrites some documents of a file. Those for which `edit` returns nothing keep their bytes. */
export function editYamlFile(
  text: string,
  edit: (part: PlacedPart, index: number) => YamlDocument | undefined,
): string {
  const file = parseYaml(text);
  return printYaml(
    file.parts.map((part, index) => ({ separator: part.separator, document: edit(part, index) ?? part.document })),
    file,
  );
}
