import { comparePaths, type Files, type PackageFile, textOf, VerandaError } from '@veranda/krm';
import { sameRemote } from '@veranda/store';
import { checkBroughtPaths } from './new-paths';

/** Git LFS takes no longer file for a pointer. `hawser` is its first name, which it still reads. */
const MAX_POINTER_LENGTH = 1024;
const POINTER = /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(.*\r?\n)*oid sha256:[\da-f]{64}\s/;
const MOST_NAMED = 5;

/** Refuses to copy files that no checkout can hold, or that only point to content that would stay in another repository. */
export function checkPortable(files: Files, { from, to }: { readonly from: string; readonly to: string }): void {
  checkBroughtPaths(files);
  if (sameRemote(from, to)) return;
  const named = (isIt: (file: PackageFile) => boolean, one: string, several: string): string => {
    const paths = [...files].flatMap(([path, file]) => (isIt(file) ? path : [])).sort(comparePaths);
    const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
    return paths.length === 0
      ? ''
      : `${paths.slice(0, MOST_NAMED).join(', ')}${more} ${paths.length > 1 ? several : one}`;
  };
  const pointers = named(isLfsPointer, 'is a Git LFS pointer', 'are Git LFS pointers');
  const submodules = named(({ mode }) => mode === 'submodule', 'is a git submodule', 'are git submodules');
  const reasons = [
    pointers && `${pointers}. The content is in the upstream's LFS store, and would be missing in another repository.`,
    submodules &&
      `${submodules}. The address is in the upstream's .gitmodules, so another repository could not check it out.`,
  ].filter((reason) => reason !== '');
  if (reasons.length === 0) return;
  const remedy = 'In the upstream, commit the content as ordinary files, or move it out of the package.';
  throw new VerandaError('invalid', 'not-portable', [...reasons, remedy].join(' '));
}

function isLfsPointer(file: PackageFile): boolean {
  const text = textOf(file) ?? '';
  return text.length <= MAX_POINTER_LENGTH && POINTER.test(text);
}
