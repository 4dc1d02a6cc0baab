import type { RevisionFiles } from '@veranda/api';
import { followLine, lineChanges } from '../../monaco/lines';
import { type Edits, noEdits, withText, workingFiles } from './edits';

interface Save {
  readonly before: RevisionFiles;
  readonly sent: Edits;
  /** What the server made of it, with the pipeline's work and anyone else's. */
  readonly after: RevisionFiles;
}

/**
 * What was typed while a save was in flight, as edits of the saved version. If that cannot be told for sure, the
 * edits stay on the version that they began from, and the server's merge asks about them at the next save.
 */
export function editsAfterSave({ before, sent, after }: Save, current: Edits): Edits {
  if (current.version !== sent.version || JSON.stringify(current.moves) !== JSON.stringify(sent.moves)) return current;
  const [sentText, currentText, savedText] = [
    textsOf(before, sent),
    textsOf(before, current),
    textsOf(after, noEdits(after.version)),
  ];
  let edits = noEdits(after.version);
  for (const path of Object.keys({ ...sent.files, ...current.files })) {
    const [base, mine, saved] = [sentText(path), currentText(path), savedText(path)];
    if (mine === base) continue;
    const text = saved === base ? mine : mergeLines(base, mine, saved);
    if (text === undefined) return current;
    edits = withText(edits, { path, savedPath: saved === null ? null : path, savedText: saved ?? undefined }, text);
  }
  return edits;
}

/** Null where there is no file, and undefined for a binary. */
type Content = string | null | undefined;

function textsOf(saved: RevisionFiles, edits: Edits): (path: string) => Content {
  const files = workingFiles(saved, edits);
  return (path) => {
    const file = files.get(path);
    return !file || file.status === 'deleted' ? null : file.text;
  };
}

/** Undefined where both changed the same lines. */
export function mergeLines(base: Content, mine: Content, theirs: Content): string | undefined {
  if (typeof base !== 'string' || typeof mine !== 'string' || typeof theirs !== 'string') return undefined;
  const [baseLines, myLines, merged] = [wholeLines(base), wholeLines(mine), wholeLines(theirs)];
  const theirChanges = lineChanges(baseLines, merged);
  for (const { before, after } of lineChanges(baseLines, myLines).reverse()) {
    const touches = theirChanges.some(
      ({ before: { start, end } }) => start === before.start || (start < before.end && before.start < end),
    );
    if (touches) return undefined;
    const { line } = followLine(theirChanges, before.start);
    merged.splice(line, before.end - before.start, myLines.slice(after.start, after.end).join(''));
  }
  return merged.join('');
}

function wholeLines(text: string): string[] {
  return text.split(/(?<=\n)/);
}
