import { type Files, folderOf, isKustomizationPath, KPTFILE } from '@veranda/krm';
import type { Finding, Validation } from './validation';

/** For a list of problems, which must not read as empty while part of the output is unknown. */
export function validationProblems({ findings, unbuilt }: Validation, files: Files): Finding[] {
  const gaps = unbuilt.map(({ overlay, reason }): Finding => {
    const file = kustomizationOf(files, overlay);
    const message = `Its output is not validated, since it is not built. ${reason}`;
    return { code: 'not-built', severity: 'warning', message, file, line: 1, overlay };
  });
  return [...findings, ...gaps];
}

/** The file to point at for what concerns a whole overlay. */
export function kustomizationOf(files: Files, overlay: string): string {
  return [...files.keys()].find((path) => isKustomizationPath(path) && folderOf(path) === overlay) ?? KPTFILE;
}
