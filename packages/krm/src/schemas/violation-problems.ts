import type { Fix, Problem } from '../problems';
import { cloneValue, type FieldPath, isMap, mapAt, setField, valueAt } from '../values';
import { editDocument, entryAt, type PlacedPart, positionOf, stringifyYaml, type YamlDocument } from '../yaml';
import type { Repair, Violation } from './violations';

// Each fix costs a rewrite of the document.
const MOST_FIXES = 20;

/** Places violations in their file, each with a one-step fix where there is one. */
export function violationProblems(file: string, part: PlacedPart, violations: readonly Violation[]): Problem[] {
  return violations.map(({ code, message, path, repair }, index) => {
    const fix = repair && index < MOST_FIXES ? fixFor(part, path, repair) : undefined;
    return { code, severity: 'error', message, file, ...positionOf(part, path), ...(fix && { fix }) };
  });
}

function fixFor({ document, offset }: PlacedPart, path: FieldPath, repair: Repair): Fix | undefined {
  const entry = entryAt(document, path);
  if (!entry) return undefined;
  const { node, key = '' } = entry;
  const splice = (title: string, start: number, end: number, text: string): Fix => ({
    title,
    start: offset + start,
    end: offset + end,
    text,
  });
  if (repair.kind === 'quote') {
    // With a tag such as `!!int`, quotes would change nothing.
    return node.kind === 'scalar' && node.tag === undefined
      ? splice(`Quote ${node.source}`, node.start, node.end, `"${node.source}"`)
      : undefined;
  }
  if (repair.kind === 'replace') {
    const text = stringifyYaml(repair.text).trim();
    return node.kind === 'scalar' ? splice(`Change to ${repair.text}`, node.start, node.end, text) : undefined;
  }
  if (repair.kind === 'rename') {
    const found = document.text.slice(entry.start, entry.indicatorEnd).lastIndexOf(key);
    const start = entry.start + found;
    return found === -1 ? undefined : splice(`Rename to ${repair.key}`, start, start + key.length, repair.key);
  }
  const moved = moveField(document, path, repair.to);
  const destination = repair.to.findLast((step) => typeof step === 'string');
  const title = `Move ${key} ${destination === undefined ? 'to the top level' : `under ${destination}`}`;
  return moved && splice(title, 0, document.text.length, moved.text);
}

function moveField(document: YamlDocument, from: FieldPath, to: FieldPath): YamlDocument | undefined {
  const template = entryAt(document, from);
  const value = cloneValue(document.value ?? null);
  const source = mapAt(value, ...from.slice(0, -1));
  if (template?.key === undefined || !source) return undefined;
  delete source[template.key];
  if ((valueAt(value, to) ?? null) === null) setField(source, String(to.at(-1)), {});
  const target = valueAt(value, to);
  if (!isMap(target)) return undefined;
  setField(target, template.key, template.node.value);
  return editDocument(document, value, [{ path: [...to, template.key], template }]);
}
