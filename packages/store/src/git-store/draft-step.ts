import type { NewCommit } from '../git/fast-import';
import { formatMessage, type Note } from '../git/messages';
import type { Write } from '../package-store';
import type { GitRepository } from './layout';
import type { Entry } from './listing';

/** A commit on top of a draft or proposal that records one step, and changes no file yet. */
export function nextCommit(
  { branch }: GitRepository,
  { revision, path, workspace }: Entry,
  write: Write,
  subject: string,
  note: Note,
): NewCommit {
  const annotation = { package: path, workspaceName: workspace, revision: '0', task: { type: 'render' } };
  return {
    parents: [revision.lock.commit],
    author: write.actor,
    message: formatMessage({ subject, reason: write.message, note: { ...note, branch }, annotation }),
  };
}
