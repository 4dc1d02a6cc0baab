import type { RevisionLink } from '@veranda/api';

/** "v3" once published; until then, and for a branch or a tag that is no number, the workspace. */
export function revisionLabel({ revision, workspace }: Pick<RevisionLink, 'revision' | 'workspace'>): string {
  return revision > 0 ? `v${revision}` : workspace;
}

/** A package at the top of its repository is called ".", which tells a reader nothing. */
export function packageLabel(link: Pick<RevisionLink, 'repository' | 'package'>): string {
  return link.package === '.' ? link.repository : link.package;
}

/** "sites / web-app", or "sites" alone for the package at its top. */
export function packagePlace({ repository, package: name }: Pick<RevisionLink, 'repository' | 'package'>): string {
  return name === '.' ? repository : `${repository} / ${name}`;
}

/** "web-app v3". */
export function revisionTitle(link: RevisionLink): string {
  return `${packageLabel(link)} ${revisionLabel(link)}`;
}

/** The nearest valid name of a repository or a workspace: lower-case letters, digits and inner dashes. */
export function toName(words: string): string {
  return words
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 56)
    .replace(/^-|-$/g, '');
}

/** `name`, or else `name-2`, `name-3` and so on. */
export function firstFree(name: string, taken: readonly string[]): string {
  const used = new Set(taken);
  let candidate = name;
  for (let number = 2; used.has(candidate); number++) candidate = `${name}-${number}`;
  return candidate;
}

/** A workspace named for its purpose, such as "upgrade to v3", that is none of the package's `taken` ones. */
export function suggestWorkspace(purpose: string, taken: readonly string[] = []): string {
  return firstFree(toName(purpose) || 'draft', taken);
}
