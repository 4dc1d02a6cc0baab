import type { Commit } from '../git/commit';
import { identOf } from '../git/fast-import';
import type { Actor } from '../package-store';

/**
 * Hosts check a signature against the committer's address, so the key's owner takes that place, and the message's last
 * line names who would have stood there. The line also names the tree, since `git commit --amend` keeps the message.
 */
const TRAILER = /(?<=\n)Veranda-Committer: ([^<>\n]*) <([^<>\n]*)> ([\da-f]{12})\n$/;

/** The committer and the message that a commit has when `owner` signs it. */
export function asSignedBy(
  owner: Actor | undefined,
  { committer, message, tree }: Commit,
): Pick<Commit, 'committer' | 'message'> {
  // A message that is copied from someone's commit may end in such a line, which must not be the last.
  if (!owner || (owner.email === committer.email && !TRAILER.test(message))) return { committer, message };
  const words = message.trimEnd();
  // Hosts read co-authors only in the last paragraph.
  const gap = words.includes('\n\n') ? '\n' : '\n\n';
  return { committer: owner, message: `${words}${gap}Veranda-Committer: ${identOf(committer)} ${tree.slice(0, 12)}\n` };
}

/** Undoes `asSignedBy`. Anyone can type the line, so it counts only where the committer is the key's owner. */
export async function asWritten(commit: Commit, keyOwner: () => Promise<Actor | undefined>): Promise<Commit> {
  const [line, name = '', email = '', tree = ''] = TRAILER.exec(commit.message) ?? [];
  if (!line || !commit.tree.startsWith(tree) || commit.committer.email !== (await keyOwner())?.email) return commit;
  return { ...commit, committer: { name, email }, message: commit.message.slice(0, -line.length) };
}
