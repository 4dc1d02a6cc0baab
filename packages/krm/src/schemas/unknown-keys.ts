import { distance } from 'fastest-levenshtein';
import { type FieldPath, formatPath, type Value, valueAt } from '../values';
import { type Schema, schemaAt } from './schema';
import type { Violation } from './violations';

const MOST_KEYS_LISTED = 12;

/** An unknown key is nearly always indented wrongly or misspelt, so say which, and where it belongs. */
export function explainUnknownKey(root: Value, rootSchema: Schema, parent: FieldPath, key: string): Violation {
  const knownAt = (path: FieldPath): string[] => Object.keys(schemaAt(rootSchema, path)?.properties ?? {});
  const isFree = (path: FieldPath): boolean => valueAt(root, path) === undefined;
  const violation = { code: 'unknown-key', path: [...parent, key] } as const;
  const known = knownAt(parent);

  const ancestors = parent.map((_step, index) => parent.slice(0, parent.length - 1 - index));
  const home = [...ancestors, ...known.map((child) => [...parent, child])].find((path) => knownAt(path).includes(key));
  const spelling = closestSpelling(key, known);
  if (home && spelling?.toLowerCase() !== key.toLowerCase()) {
    const message = `\`${key}\` belongs ${place(home)}, not ${place(parent)}.`;
    return isFree([...home, key])
      ? { ...violation, message, repair: { kind: 'move', to: home } }
      : { ...violation, message };
  }

  const unknown = `\`${key}\` is not a known key ${place(parent)}.`;
  if (spelling !== undefined) {
    const message = `${unknown} Did you mean \`${spelling}\`?`;
    return isFree([...parent, spelling])
      ? { ...violation, message, repair: { kind: 'rename', key: spelling } }
      : { ...violation, message };
  }
  const choices =
    known.length > 0 && known.length <= MOST_KEYS_LISTED ? ` Use one of: ${known.join(', ')}.` : ' Remove it.';
  return { ...violation, message: unknown + choices };
}

export function closestSpelling(key: string, known: readonly string[]): string | undefined {
  const edits = (candidate: string): number => distance(key.toLowerCase(), candidate.toLowerCase());
  const letters = (word: string): string => [...word.toLowerCase()].sort().join('');
  const isClose = (candidate: string): boolean => {
    // Two letters that swapped places, as in `nmae`, count as two edits.
    const allowed = candidate.length > 4 || (candidate.length > 2 && letters(candidate) === letters(key)) ? 2 : 1;
    return Math.abs(key.length - candidate.length) <= allowed && edits(candidate) <= allowed;
  };
  return known.filter(isClose).sort((a, b) => edits(a) - edits(b))[0];
}

function place(path: FieldPath): string {
  return path.length === 0 ? 'at the top level' : `under \`${formatPath(path)}\``;
}
