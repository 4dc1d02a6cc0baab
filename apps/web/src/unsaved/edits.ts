import type { RevisionFiles } from '@veranda/api';

/** Unsaved work, in the form that the API saves and previews. `files` is by the paths after the moves. */
export interface Edits {
  /** The version that the work started from. */
  readonly version: string;
  readonly moves: { from: string; to: string }[];
  readonly files: Readonly<Record<string, string | null>>;
}

export type Binary = RevisionFiles['binaries'][number];

export interface WorkingFile {
  readonly path: string;
  /** Where the file is on the server; null for a new one. */
  readonly savedPath: string | null;
  readonly savedText?: string;
  /** Undefined for a binary, and for a file that has not been read. */
  readonly text?: string;
  readonly binary?: Binary;
  readonly status: 'saved' | 'added' | 'edited' | 'renamed' | 'deleted';
}

export type WorkingFiles = ReadonlyMap<string, WorkingFile>;

export function noEdits(version: string): Edits {
  return { version, moves: [], files: {} };
}

export function touchedPaths({ files, moves }: Edits): string[] {
  return [...new Set([...moves.flatMap(({ from, to }) => [from, to]), ...Object.keys(files)])];
}

export function isEmpty({ moves, files }: Edits): boolean {
  return moves.length === 0 && Object.keys(files).length === 0;
}

/** The package as the user sees it. Deleted files stay, so that they can be brought back. */
export function workingFiles(saved: RevisionFiles, { moves, files }: Edits): WorkingFiles {
  const working = new Map<string, WorkingFile>();
  for (const [path, text] of Object.entries(saved.files)) {
    working.set(path, { path, savedPath: path, savedText: text, text, status: 'saved' });
  }
  for (const path of saved.unread ?? []) working.set(path, { path, savedPath: path, status: 'saved' });
  for (const binary of saved.binaries) {
    working.set(binary.path, { path: binary.path, savedPath: binary.path, binary, status: 'saved' });
  }
  for (const { from, to } of moves) {
    const file = working.get(from);
    working.delete(from);
    if (file) working.set(to, { ...file, path: to, status: file.savedPath === to ? 'saved' : 'renamed' });
  }
  for (const [path, text] of Object.entries(files)) {
    const file = working.get(path) ?? { path, savedPath: null };
    if (text === null) working.set(path, { ...file, status: 'deleted' });
    else working.set(path, { ...file, text, status: file.savedPath === null ? 'added' : 'edited' });
  }
  return working;
}

export function workingTexts(files: WorkingFiles): Record<string, string> {
  const kept = [...files.values()].filter(({ status }) => status !== 'deleted');
  return Object.fromEntries(kept.flatMap(({ path, text }) => (text === undefined ? [] : [[path, text]])));
}

/** Null deletes. Giving a file back what is saved leaves no edit. */
export function withText(
  edits: Edits,
  file: Pick<WorkingFile, 'path' | 'savedPath' | 'savedText'>,
  text: string | null,
): Edits {
  const saved = file.savedPath === null ? null : file.savedText;
  return text === saved ? withoutText(edits, file.path) : { ...edits, files: { ...edits.files, [file.path]: text } };
}

export function withoutText(edits: Edits, path: string): Edits {
  const { [path]: _dropped, ...files } = edits.files;
  return { ...edits, files };
}

/** Without the texts that were saved apart from the rest. */
export function withoutSaved(edits: Edits, saved: Edits['files']): Edits {
  return {
    ...edits,
    files: Object.fromEntries(Object.entries(edits.files).filter(([path, text]) => saved[path] !== text)),
  };
}

export function withRename(edits: Edits, file: WorkingFile, to: string): Edits {
  const rest = withoutText(edits, file.path);
  const retyped = file.status === 'added' || file.status === 'edited';
  const files = retyped ? { ...rest.files, [to]: file.text ?? '' } : rest.files;
  if (file.savedPath === null) return { ...edits, files };
  const last = edits.moves.at(-1);
  const moves = last?.to === file.path ? edits.moves.slice(0, -1) : edits.moves;
  const from = last?.to === file.path ? last.from : file.path;
  return { ...edits, files, moves: from === to ? moves : [...moves, { from, to }] };
}
