import { type Files, isInside, lengthFault, textOf, VerandaError, windowsFault } from '@veranda/krm';
import { checkFiles } from './limits';
import type { Lifecycle, RevisionKey, StoredRevision } from './package-store';
import { ROOT_PACKAGE } from './revision-name';

// What every store refuses, in the same words.

const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const LABEL_RULE = 'Use up to 63 lower-case letters, digits and hyphens, with a letter or digit at each end';

const NEXT: Readonly<Record<Lifecycle, readonly Lifecycle[]>> = {
  Draft: ['Proposed'],
  Proposed: ['Draft', 'Published'],
  Published: ['DeletionProposed'],
  DeletionProposed: ['Published'],
};

export function checkPackageFiles(files: Files): void {
  checkFiles(files);
  if (textOf(files.get('Kptfile')) !== undefined) return;
  throw new VerandaError('invalid', 'missing-kptfile', 'A package needs a text file named Kptfile at its top. Add it.');
}

export function checkPackageName(name: string): void {
  const segments = name.split('/');
  if (!segments.includes('') && LABEL.test(segments.join('')) && LABEL.test(segments.at(-1) ?? '')) return;
  const message = `"${name}" cannot name a package. ${LABEL_RULE}, and slashes between folders.`;
  throw new VerandaError('invalid', 'bad-name', message);
}

export function checkWorkspaceName(workspace: string): void {
  if (LABEL.test(workspace)) return;
  throw new VerandaError('invalid', 'bad-name', `"${workspace}" cannot name a workspace. ${LABEL_RULE}.`);
}

/** A package's folders become folders of a checkout, and the parts of a ref become folders and files in .git. */
export function checkFolderNames(path: string): void {
  const fault = lengthFault(path) ?? windowsFault(path);
  if (fault) throw new VerandaError('invalid', 'bad-name', `"${path}" ${fault}.`);
}

export function checkNewPackage(packages: readonly string[], name: string): void {
  if (packages.includes(name)) {
    const message = `The package ${name} exists. Choose another name, or make a new revision of it.`;
    throw new VerandaError('conflict', 'package-exists', message);
  }
  const other = packages.find((it) => it === ROOT_PACKAGE || isInside(name, it) || isInside(it, name));
  if (other === undefined) return;
  const message = `${name} would lie ${isInside(other, name) ? 'around' : 'inside'} the package "${other}". Choose another path.`;
  throw new VerandaError('conflict', 'nested-package', message);
}

export function checkVersion(revision: StoredRevision, seen: string): void {
  const { version, updatedBy } = revision;
  if (version !== seen) throw staleVersion(revision, { version, updatedBy });
}

export function checkStep(revision: StoredRevision, to: Lifecycle): void {
  const allowed = NEXT[revision.lifecycle];
  if (!allowed.includes(to)) throw wrongLifecycle(revision, `It can only become ${allowed.join(' or ')}`);
}

export function isUnpublished({ lifecycle }: Pick<StoredRevision, 'lifecycle'>): boolean {
  return lifecycle === 'Draft' || lifecycle === 'Proposed';
}

export function noSuchRevision(key: RevisionKey): VerandaError {
  const message = `${key.package} has no revision "${key.workspace}". It may have been deleted.`;
  return new VerandaError('not-found', 'no-such-revision', message);
}

export function staleVersion(key: RevisionKey, details?: Record<string, unknown>): VerandaError {
  const message = `${titleOf(key)} has changed since you opened it. Look at it again, and repeat your change.`;
  return new VerandaError('conflict', 'stale-version', message, details);
}

export function staleDraft(key: RevisionKey): VerandaError {
  const message = `The published package changed after ${titleOf(key)} began, and approving would undo that. Bring the draft up to date first.`;
  return new VerandaError('conflict', 'stale-draft', message);
}

export function workspaceTaken({ package: name, workspace }: RevisionKey): VerandaError {
  const message = `The workspace "${workspace}" is taken in ${name}. Choose another name, or delete that revision.`;
  return new VerandaError('conflict', 'workspace-taken', message);
}

/** For example: `wrongLifecycle(revision, 'Only a draft can be saved')`. */
export function wrongLifecycle(revision: StoredRevision, rule: string): VerandaError {
  const { lifecycle } = revision;
  return new VerandaError('conflict', 'wrong-lifecycle', `${titleOf(revision)} is ${lifecycle}. ${rule}.`, {
    lifecycle,
  });
}

export function titleOf(key: RevisionKey): string {
  return `${key.package} (${key.workspace})`;
}

/** For what takes a package as a whole, which the plain package is not. */
export function notWhole(key: RevisionKey): VerandaError {
  const message = `${titleOf(key)} is not a kpt package, which this needs. To make one of a folder, import that by its git address.`;
  return new VerandaError('invalid', 'not-a-kpt-package', message);
}

export function notOurs(remedy: string): VerandaError {
  return new VerandaError('conflict', 'wrong-lifecycle', `Someone else opened this pull request. ${remedy}.`);
}
