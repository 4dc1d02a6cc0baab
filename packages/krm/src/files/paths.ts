/** The folder of a package path; the root is the empty string. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** From the nearest upwards, without the root. */
export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder === '' ? [] : [folder, ...foldersAbove(folder)];
}

export function baseNameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** A segment that is empty, `.` or `..`. */
const TO_RESOLVE = /(^|\/)\.{0,2}(\/|$)/;

/** Joins paths and resolves `.` and `..`. A result that leaves the root starts with `..`. */
export function joinPaths(...parts: string[]): string {
  const joined = parts.join('/');
  if (!TO_RESOLVE.test(joined)) return joined;
  const segments: string[] = [];
  for (const segment of joined.split('/')) {
    if (segment === '..' && segments.length > 0 && segments.at(-1) !== '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return segments.join('/');
}

/** Compares whole segments, so `db-backup.yaml` is not inside `db`. */
export function isInside(path: string, folder: string): boolean {
  return folder === '' || path.startsWith(`${folder}/`);
}

export function isAtOrInside(path: string, folder: string): boolean {
  return path === folder || isInside(path, folder);
}

/** Whether two folders are the same, or one holds the other. */
export function foldersOverlap(a: string, b: string): boolean {
  return isAtOrInside(a, b) || isInside(b, a);
}

export function relativeTo(path: string, folder: string): string {
  return folder === '' ? path : path.slice(folder.length + 1);
}

/** The order of a folder walk: by name, entering each folder where it is met. */
export function comparePaths(a: string, b: string): number {
  const [left, right] = [a.replaceAll('/', '\0'), b.replaceAll('/', '\0')];
  return left < right ? -1 : Number(left > right);
}

// Windows and macOS open `.git` under these spellings too, so git refuses to check them out.
const GIT_FOLDER = /^(\.git|git~1)[. ]*(:.*)?$/i;

/** Why a path cannot name a file of a package, if it cannot. */
export function pathFault(path: string): string | undefined {
  const segments = path.split('/');
  if (path.length > 1024) return 'is longer than 1,024 characters';
  if (/[\p{Cc}\\]/u.test(path)) return 'holds a control character or a backslash; separate folders with /';
  if (/\p{Cs}/u.test(path)) return 'holds half a surrogate pair, which is no character';
  if (path.startsWith('/') || segments.includes('..')) return 'leaves the package; use a path inside it';
  if (segments.some((segment) => segment === '' || segment === '.')) return 'has an empty segment';
  if (segments.some((segment) => GIT_FOLDER.test(segment.replace(/\p{Cf}/gu, '')))) {
    return 'names .git, which belongs to git';
  }
  return undefined;
}
