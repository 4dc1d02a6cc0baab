import { isInside, joinPaths, relativeTo, VerandaError } from '@veranda/krm';
import { isRefName } from '../address/ref-name';
import { digestOf } from '../digest';
import { HEADS, namesUnder, RECEIPTS, type Refs, TAGS } from '../git/refs';
import { REQUEST_BRANCHES } from '../pull-request-store';
import { ROOT_PACKAGE } from '../revision-name';

/** Where a registered repository's packages lie. */
export interface GitRepository {
  readonly url: string;
  readonly branch: string;
  readonly directory: string;
  /** The name under which Porch would know it, for the sources that commit annotations name. */
  readonly name?: string;
}

/** Porch's refs are `<prefix><package path from the git root>/<leaf>`. */
const PREFIXES = {
  Draft: `${HEADS}drafts/`,
  Proposed: `${HEADS}proposed/`,
  Published: TAGS,
  DeletionProposed: `${HEADS}deletionProposed/`,
} as const;

/** A draft of the plain package is the ordinary branch `veranda/<workspace>`. */
export const PLAIN_DRAFTS = `${HEADS}veranda/`;

/** Follows the workspace in that name if a draft of another branch or directory has the plain one. */
export function plainDraftSuffix({ branch, directory }: GitRepository): string {
  return `@${digestOf([branch, directory]).slice(0, 8)}`;
}

export interface RevisionRef {
  readonly lifecycle: 'Draft' | 'Proposed' | 'Published';
  readonly path: string;
  /** The workspace of a draft or proposal, or the version of a tag. */
  readonly leaf: string;
}

/** A package at the git root has no path in its refs, as under kpt. */
export function inFolder(path: string, leaf: string): string {
  return path === '' ? leaf : `${path}/${leaf}`;
}

/** A package's folder in the subject of a commit. */
export function shownPath(path: string): string {
  return path || ROOT_PACKAGE;
}

export function refOf(lifecycle: keyof typeof PREFIXES, path: string, leaf: string): string {
  return PREFIXES[lifecycle] + inFolder(path, leaf);
}

/** Holds what an approval's commit would say, for a tag on a commit that Veranda did not write. */
export function receiptRef(tag: string): string {
  return RECEIPTS + tag.slice(TAGS.length);
}

export function parseRevisionRef(name: string): RevisionRef | undefined {
  const lifecycle = (['Draft', 'Proposed', 'Published'] as const).find((state) => name.startsWith(PREFIXES[state]));
  const slash = name.lastIndexOf('/');
  if (!lifecycle) return undefined;
  // Any repository has tags without a path, and only those in Porch's own form are taken for revisions.
  if (slash < PREFIXES[lifecycle].length && lifecycle === 'Published' && !/\/v\d+$/.test(name)) return undefined;
  return { lifecycle, path: name.slice(PREFIXES[lifecycle].length, slash), leaf: name.slice(slash + 1) };
}

/** For a draft whose workspace a draft for another branch has too. No workspace that Veranda accepts has an `@`. */
export function qualifiedLeaf(workspace: string, { branch }: GitRepository): string {
  return `${workspace}@${encodeURIComponent(branch)}`;
}

export function workspaceOf(leaf: string, repository: GitRepository): string {
  const suffix = qualifiedLeaf('', repository);
  return (leaf.endsWith(suffix) && leaf.slice(0, -suffix.length)) || leaf;
}

/** The number in a tag's last segment, or -1. */
export function numberOf(leaf: string): number {
  return Number(/^v?(\d{1,15})$/.exec(leaf)?.[1]) || -1;
}

export function pathOf({ directory }: GitRepository, packageName: string): string {
  return joinPaths(directory, packageName);
}

/** Undefined for a path outside the registered directory. */
export function packageNameOf({ directory }: GitRepository, path: string): string | undefined {
  if (path === directory) return ROOT_PACKAGE;
  return isInside(path, directory) ? relativeTo(path, directory) : undefined;
}

/** The branch's commit, or undefined in a remote that is entirely empty. */
export function branchTip({ url, branch }: GitRepository, refs: Refs): string | undefined {
  const tip = refs.get(HEADS + branch);
  if (tip !== undefined || refs.size === 0) return tip;

  const branches = namesUnder(refs, HEADS).filter((name) => !isOwnBranch(name));
  const others = branches.length > 0 ? `Choose one of: ${branches.slice(0, 20).join(', ')}.` : 'Create it in git.';
  throw new VerandaError('not-found', 'missing-branch', `${url} has no branch "${branch}". ${others}`, { branches });
}

/** Whether a branch is a revision's, or that of one of Veranda's pull requests. */
function isOwnBranch(name: string): boolean {
  return [...Object.values(PREFIXES), PLAIN_DRAFTS, HEADS + REQUEST_BRANCHES].some((start) =>
    (HEADS + name).startsWith(start),
  );
}

export function checkBranchName(branch: string): void {
  if (isRefName(branch)) return;
  throw new VerandaError('invalid', 'bad-name', `"${branch}" cannot name a git branch. Choose a name such as main.`);
}
