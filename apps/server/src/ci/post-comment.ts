import { readFileSync } from 'node:fs';
import { type CommentOptions, hostFinder } from '@veranda/git-hosts';
import { VerandaError } from '@veranda/krm';
import type { JobPullRequest } from './job';

export interface Comment extends CommentOptions {
  readonly marker: string;
  readonly body: string;
}

/** Keeps the pull request's one comment up to date. Gives the reason if it rightly leaves that undone. */
export async function postComment(
  { server, repository, caFile, number, commit, isFork }: JobPullRequest,
  token: string | undefined,
  { marker, body, ...options }: Comment,
): Promise<string | undefined> {
  if (!token) return 'VERANDA_COMMENT_TOKEN is not set';
  const access = { account: 'ci', token, server, ca: caFile && readFileSync(caFile, 'utf8') };
  try {
    const host = await hostFinder({ clock: Date }).find(repository, async () => access);
    if (!host) throw new VerandaError('forbidden', 'host-refused', `${server} does not accept the token.`);
    const current = await host.get(number);
    // The job of an earlier push may finish last, or be run again.
    if (current.commit !== commit) return 'the pull request has a newer commit';
    await host.comment(number, marker, body, options);
    return undefined;
  } catch (error) {
    if (!(error instanceof VerandaError) || error.code !== 'host-refused') throw error;
    if (isFork) return "a fork's job may not comment";
    const remedy = 'On GitHub the job needs `pull-requests: write`, and on GitLab the token needs the scope `api`.';
    throw new VerandaError('forbidden', error.code, `The comment was not posted. ${error.message} ${remedy}`);
  }
}
