import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { GitObject } from '../git/cat-file';
import type { Clone } from '../git/clone';
import { parseCommit } from '../git/commit';
import { identOf } from '../git/fast-import';
import type { Actor } from '../package-store';
import { asSignedBy } from './committer';
import type { Sign, SigningKey } from './key';

/**
 * Writes signed copies of commits, which come parents first, and gives the new id for each old one. Neither fast-import
 * nor, with SSH, git 2.31 can sign. This way also needs only one git process for them all.
 */
export async function signCommits(
  clone: Clone,
  key: SigningKey,
  ids: readonly string[],
): Promise<ReadonlyMap<string, string>> {
  const commits = await Promise.all([...new Set(ids)].map((id) => clone.objects.get(id)));
  return clone.services.signer.use(key, async (sign, folder) => {
    const signed = new Map<string, string>();
    for (const commit of commits) {
      const isSha1 = commit.id.length === 40;
      const text = await withSignature(payloadOf(commit, signed, key.owner), isSha1 ? 'gpgsig' : 'gpgsig-sha256', sign);
      const hash = createHash(isSha1 ? 'sha1' : 'sha256').update(`commit ${Buffer.byteLength(text)}\0${text}`);
      signed.set(commit.id, hash.digest('hex'));
      await writeFile(join(folder, commit.id), text);
    }
    const files = commits.map(({ id }) => `${join(folder, id)}\n`).join('');
    await clone.git(['hash-object', '-t', 'commit', '-w', '--no-filters', '--stdin-paths'], files);
    return signed;
  });
}

function payloadOf(object: GitObject, signed: ReadonlyMap<string, string>, owner: Actor | undefined): string {
  const { committer, message } = asSignedBy(owner, parseCommit(object));
  const [headers = ''] = object.content.toString().split('\n\n', 1);
  const lines = headers.split('\n').map((line) => {
    const [name, value = ''] = line.split(' ');
    if (name === 'parent') return `parent ${signed.get(value) ?? value}`;
    return name === 'committer' ? `committer ${identOf(committer)}${line.slice(line.indexOf('>') + 1)}` : line;
  });
  return `${lines.join('\n')}\n\n${message}`;
}

async function withSignature(payload: string, header: string, sign: Sign): Promise<string> {
  const signature = (await sign(payload)).trim();
  if (!signature.startsWith('-----BEGIN ')) throw new Error('The program gave no signature.');
  const end = payload.indexOf('\n\n');
  return `${payload.slice(0, end)}\n${header} ${signature.split(/\r?\n/).join('\n ')}${payload.slice(end)}`;
}
