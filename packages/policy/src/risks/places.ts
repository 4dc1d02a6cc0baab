import { type FieldPath, type Files, isKustomizationPath, textOf, type ValueMap } from '@veranda/krm';
import { placerIn } from '@veranda/render';

export interface Place {
  readonly file: string;
  readonly line: number;
}

interface Sought {
  readonly resource: ValueMap;
  readonly path: FieldPath;
  readonly hint: string | undefined;
}

/**
 * The lines that cause some hazards. A field is often changed from elsewhere, such as a kustomization's labels or a
 * chart's values. So where its own line is as it was in `earlier`, a new line that holds the hint is the better answer.
 */
export function placesOfHazards(sought: readonly Sought[], inputs: Files, earlier: Files): Place[] {
  const placeOf = placerIn(inputs);
  const fresh = [...inputs].flatMap(([file, content]) => {
    const [text = '', was = ''] = [textOf(content), textOf(earlier.get(file))];
    return text === was ? [] : newLines(text, was).map((it) => ({ file, ...it }));
  });
  return sought.map(({ resource, path, hint }) => {
    const placed = placeOf(resource, { code: 'risk', path });
    const isLost = placed.file === '' || (placed.line === 1 && isKustomizationPath(placed.file));
    const own = (isLost && firstOfKind(inputs, String(resource.kind))) || placed;
    const hinted = hint ? fresh.filter(({ text }) => text.includes(hint)) : [];
    const distance = ({ line }: Place): number => Math.abs(line - own.line);
    const [nearest] = hinted.filter(({ file }) => file === own.file).sort((a, b) => distance(a) - distance(b));
    const isNew = fresh.some(({ file, line }) => file === own.file && line === own.line);
    const { file, line } = isNew ? own : (nearest ?? hinted[0] ?? (own.file ? own : fresh[0]) ?? own);
    return file ? { file, line } : { file: [...inputs.keys()][0] ?? '', line: 1 };
  });
}

/** For a resource that a kustomization has given another name, or that a template makes. */
function firstOfKind(inputs: Files, kind: string): Place | undefined {
  for (const [file, content] of inputs) {
    const text = textOf(content) ?? '';
    const at = text.includes(kind) ? text.split('\n').findIndex((line) => line.trimEnd() === `kind: ${kind}`) : -1;
    if (at >= 0) return { file, line: at + 1 };
  }
  return undefined;
}

/** Those between the start and the end that both texts share, unless the earlier text has them there too. */
function newLines(now: string, was: string): { line: number; text: string }[] {
  const [lines, old] = [now.split('\n'), was.split('\n')];
  const shared = Math.min(lines.length, old.length);
  let [start, end] = [0, 0];
  while (start < shared && lines[start] === old[start]) start++;
  while (start + end < shared && lines.at(-1 - end) === old.at(-1 - end)) end++;
  const known = new Set(old.slice(start, old.length - end));
  return lines
    .slice(start, lines.length - end)
    .flatMap((text, at) => (known.has(text) || /^\s*(#|$)/.test(text) ? [] : { line: start + at + 1, text }));
}
