/** What a pull request waits for, in the same words for every host. */
export const WAITS = {
  check: 'the host to check it',
  commit: 'its branch to be at the reviewed commit',
  reopening: 'someone to reopen it',
  draft: 'someone to mark it as ready',
  conflicts: 'its conflicts to be resolved',
  update: 'its branch to be brought up to date',
  review: 'an approving review',
  codeOwner: "a code owner's review",
  requested: 'the reviews that were asked for',
  changes: 'the changes that a reviewer requested',
  threads: 'its open threads to be resolved',
  signatures: 'signed commits',
  queue: 'the merge queue',
  merger: 'someone who may merge it',
  method: 'a merge method that the repository and the branch both allow',
  reviews: (count: number): string => `${count} approving review${count === 1 ? '' : 's'}`,
  status: (name: string, hasFailed: boolean): string => `the status ${name}${hasFailed ? ', which failed' : ''}`,
  rule: (said: string): string => `a rule of the host${said && ` (${said})`}`,
} as const;

/** What a credential may not do, with the remedy. */
export const LACKS = {
  writable: 'The repository is archived or a mirror, so it takes no pushes. Register one that can be written to.',
  push: (role: string): string =>
    `The credential may not push branches, post statuses or merge pull requests. Give its account ${role}.`,
  scope: (scope: string): string =>
    `The token may not open or merge pull requests, or post statuses. Give it the scope \`${scope}\`.`,
  pullRequests: "Pull requests are turned off, or hidden from the credential. Allow them in the repository's settings.",
  merge: (branch: string): string =>
    `The credential may not merge into ${branch}. Allow its account to, or have someone merge each pull request on the host.`,
} as const;

export function present(phrases: readonly (string | false | null | undefined)[]): string[] {
  return [...new Set(phrases.filter((phrase) => typeof phrase === 'string'))];
}
