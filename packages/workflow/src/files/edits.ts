import { type Files, KPTFILE, pathFault, VerandaError, withTexts } from '@veranda/krm';
import { checkFiles, checkParsable, MERGE_RECORD } from '@veranda/store';
import { checkChosenPaths, checkNewSymlinks } from './new-paths';

export interface Edits {
  /** New texts by path; null deletes. */
  readonly files: Readonly<Record<string, string | null>>;
  /** Applied first, in order. */
  readonly moves?: readonly { readonly from: string; readonly to: string }[];
}

export function pathsIn({ files, moves = [] }: Edits): string[] {
  return [...Object.keys(files), ...moves.flatMap(({ from, to }) => [from, to])];
}

export function applyEdits(files: Files, { files: texts, moves = [] }: Edits): Files {
  const moved = new Map(files);
  for (const { from, to } of moves) {
    checkNewPath(to);
    const file = moved.get(from);
    if (!file) throw refusal(from, 'cannot be renamed, because there is no such file');
    if (moved.has(to)) throw refusal(to, 'already exists. Delete it first, or choose another name');
    moved.delete(from);
    moved.set(to, file);
  }
  for (const [path, text] of Object.entries(texts)) {
    if (!moved.has(path)) checkNewPath(path);
    if (text !== null && /[\0\p{Cs}]/u.test(text))
      throw refusal(path, 'holds a NUL or half a surrogate pair, so it is not text');
  }
  const edited = withTexts(moved, Object.entries(texts));
  if (files.has(KPTFILE) && !edited.has(KPTFILE))
    throw refusal(KPTFILE, 'makes the folder a package, and cannot be deleted or renamed');
  // The store would refuse them too, but only after a render, and a preview never reaches it.
  checkFiles(edited);
  checkChosenPaths(edited, files);
  checkNewSymlinks(edited, files);
  checkParsable(edited, files);
  return edited;
}

function checkNewPath(path: string): void {
  const fault = path === MERGE_RECORD ? 'is where Veranda keeps open conflicts. Choose another name' : pathFault(path);
  if (fault) throw refusal(path, fault);
}

function refusal(path: string, fault: string): VerandaError {
  return new VerandaError('invalid', 'bad-path', `${JSON.stringify(path)} ${fault}.`);
}
