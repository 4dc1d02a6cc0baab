import { parseDocument, printYaml, withLineEnd, type YamlFile, type YamlPart } from '@veranda/krm';
import type { Sides } from '../model';
import { mapSides, mergeLayout } from '../sides';

/** Writes documents as a file whose byte order mark, line ends, opening `---` and last line break are merged too. */
export function printMerged(parts: readonly YamlPart[], versions: Sides<YamlFile | undefined>): string {
  const fallback = (versions.base ?? versions.upstream ?? versions.local) as YamlFile;
  const layout = <T>(trait: (file: YamlFile) => T): T =>
    mergeLayout(mapSides(versions, (file) => trait(file ?? fallback)));
  const lineEnd = layout((file) => file.lineEnd);
  const opening = layout(({ parts: [first] }) => first?.separator.replace(/[ \t]+#.*/, '').replace('\r', '') ?? '');
  // Documents that are the file's own keep even mixed line ends.
  const own = [versions.local, versions.upstream].flatMap((file) => (file?.lineEnd === lineEnd ? file.parts : []));
  const first = { separator: withLineEnd(opening, lineEnd), document: parseDocument(''), offset: 0, line: 1 };
  const endsWithLineBreak = layout((file) => file.endsWithLineBreak);
  return printYaml(
    parts.map(({ separator, document }) => ({ separator: withLineEnd(separator, lineEnd), document })),
    { byteOrderMark: layout((file) => file.byteOrderMark), lineEnd, endsWithLineBreak, parts: [first, ...own] },
  );
}
