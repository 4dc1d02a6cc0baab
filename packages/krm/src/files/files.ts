/** A symlink's content is its target, and a submodule's is its commit. Neither is ever followed. */
export type FileMode = 'regular' | 'executable' | 'symlink' | 'submodule';

export interface PackageFile {
  /** A string for UTF-8 text, with its byte order mark and line ends as saved; bytes for anything else. */
  readonly content: string | Uint8Array;
  readonly mode: FileMode;
}

/** A snapshot of a package, by slash-separated path from its root. */
export type Files = ReadonlyMap<string, PackageFile>;

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function fileFromBytes(bytes: Uint8Array, mode: FileMode = 'regular'): PackageFile {
  try {
    return { content: bytes.includes(0) ? bytes : utf8.decode(bytes), mode };
  } catch {
    return { content: bytes, mode };
  }
}

export function bytesOf({ content }: PackageFile): Uint8Array {
  return typeof content === 'string' ? new TextEncoder().encode(content) : content;
}

/** The text of a file that can be edited: not a binary, a symlink or a submodule. */
export function textOf(file: PackageFile | undefined): string | undefined {
  const editable = file?.mode === 'regular' || file?.mode === 'executable';
  return editable && typeof file.content === 'string' ? file.content : undefined;
}

export function filesFromTexts(texts: Readonly<Record<string, string>>): Files {
  return withTexts(new Map(), Object.entries(texts));
}

export function textsOf(files: Files): Record<string, string> {
  return Object.fromEntries(
    [...files].flatMap(([path, file]) => {
      const text = textOf(file);
      return text === undefined ? [] : [[path, text]];
    }),
  );
}

/** Writes texts over a snapshot, where null deletes. An executable file stays executable. */
export function withTexts(files: Files, texts: Iterable<readonly [string, string | null]>): Files {
  const result = new Map(files);
  for (const [path, content] of texts) {
    if (content === null) result.delete(path);
    else result.set(path, { content, mode: files.get(path)?.mode === 'executable' ? 'executable' : 'regular' });
  }
  return result;
}

export function sameContent({ content: a }: PackageFile, { content: b }: PackageFile): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === b;
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

export function sameFile(a: PackageFile | undefined, b: PackageFile | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && a.mode === b.mode && sameContent(a, b));
}

export function sameFiles(a: Files, b: Files): boolean {
  return a.size === b.size && [...a].every(([path, file]) => sameFile(file, b.get(path)));
}
