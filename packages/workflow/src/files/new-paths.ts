import {
  type CheckoutFault,
  checkoutFaults,
  type Files,
  foldersAbove,
  type PackageFile,
  VerandaError,
} from '@veranda/krm';

/** For files that someone brings as they are. What only Windows or macOS cannot hold may still be renamed in the draft. */
export function checkBroughtPaths(files: Files, before?: Files): void {
  refuse(checkoutFaults(files, before).find(({ isEverywhere }) => isEverywhere));
}

/** For names that someone has just chosen. */
export function checkChosenPaths(files: Files, before: Files): void {
  refuse(checkoutFaults(files, before)[0]);
}

/** A link out of the package would let a build or a GitOps tool read what its author may not. */
export function checkNewSymlinks(files: Files, before: Files): void {
  // A link that git brought may be renamed, as long as it leads to the same place.
  const placeOf = ([path, { content }]: [string, PackageFile]): string => `${foldersAbove(path).length} ${content}`;
  const known = new Set([...before].filter(([, { mode }]) => mode === 'symlink').map(placeOf));
  for (const [path, file] of files) {
    if (file.mode !== 'symlink' || known.has(placeOf([path, file]))) continue;
    if (typeof file.content === 'string' && staysInside(path, file.content)) continue;
    refuse({ path, fault: 'is a symlink that may lead out of the package; put the file itself in its place' });
  }
}

/** Only leading `..` can be counted, since a later one may follow another symlink. */
function staysInside(path: string, target: string): boolean {
  const steps = target.split('/').filter((step) => step !== '' && step !== '.');
  const up = steps.lastIndexOf('..') + 1;
  const isRelative = !/^\/|^[a-z]:|\\/i.test(target);
  return isRelative && up <= foldersAbove(path).length && steps.slice(0, up).every((step) => step === '..');
}

function refuse(found: Pick<CheckoutFault, 'path' | 'fault'> | undefined): void {
  if (!found) return;
  const { path, fault } = found;
  throw new VerandaError('invalid', 'bad-path', `The path ${JSON.stringify(path)} ${fault}.`, { path });
}
