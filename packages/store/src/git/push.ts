import { randomUUID } from 'node:crypto';
import { VerandaError } from '@veranda/krm';
import type { Clone } from './clone';
import { CacheFault, remoteFailure, wordsOf } from './failures';
import { GUARDS, type Refs, type RefUpdates } from './refs';
import type { GitResult } from './runner';

export type PushOutcome =
  | { readonly kind: 'landed' }
  /** `isBusy` if the remote's refs were locked, most likely by a rival push. */
  | { readonly kind: 'refused'; readonly error: VerandaError; readonly isBusy: boolean }
  /** No answer arrived, so the push may have landed. One with a new commit cannot, unless git `hasSent` objects. */
  | { readonly kind: 'unknown'; readonly error: VerandaError; readonly hasSent: boolean };

const REFUSAL = /^!\t.*\t\[(?:remote )?rejected\] \((.*)\)$/gm;
const LOCKED = /\.lock': File exists|but expected|reference already exists|unable to resolve reference/;
/** The remote turns these down too, but it is our clone that failed to supply the objects. */
const BROKEN_PACK = /\(missing necessary objects\)|\(unpacker error\).*(early EOF|eof before pack|^fatal:)/ms;
const SENDING = /^(Enumerating|Counting|Writing) objects|^Total \d/m;
const CONNECTION_LOST = ['timeout', 'host-unreachable'];
const MAX_NAMED_REFS = 32;

/** Moves all the refs or none. None loses a commit that `expected` does not show, and no branch that has gone comes back. */
export async function push(clone: Clone, expected: Refs, updates: RefUpdates): Promise<PushOutcome> {
  // Git holds each lease against every ref of the remote. A new ref or a guard needs none, since it is never forced.
  const leased = [...updates].filter(([name, id]) => id === null || (expected.has(name) && !name.startsWith(GUARDS)));
  const leases = leased.map(([name]) => `--force-with-lease=${name}:${expected.get(name) ?? ''}`);
  // Some hosts have no atomic pushes, and one ref needs none.
  const atomic = updates.size > 1 ? ['--atomic'] : [];
  const follows =
    clone.url === clone.services.workTree
      ? ['--receive-pack=git -c receive.denyCurrentBranch=updateInstead receive-pack']
      : [];
  const result = await withRefspecs(clone, updates, (refspecs) =>
    clone.talk('push', [...atomic, ...follows, '--porcelain', ...leases], refspecs),
  );
  if (result.status === 0) return { kind: 'landed' };

  const refusals = [...result.stdout.matchAll(REFUSAL)].map(([, reason = '']) => reason);
  if (refusals.length > 0 && !BROKEN_PACK.test(result.stdout + result.stderr)) {
    const error = rejection(clone.url, refusals, result.stderr);
    return { kind: 'refused', error, isBusy: LOCKED.test(result.stderr) || /stale info/.test(result.stdout) };
  }
  const error = remoteFailure(clone.url, result) ?? new CacheFault(wordsOf(result.stderr));
  if (error instanceof CacheFault || CONNECTION_LOST.includes(error.code))
    return { kind: 'unknown', error, hasSent: SENDING.test(result.stderr) };
  throw error;
}

/** Git compares each refspec with every ref on both sides, so many refs are staged in a folder and sent by one glob. */
async function withRefspecs(
  clone: Clone,
  updates: RefUpdates,
  send: (refspecs: string[]) => Promise<GitResult>,
): Promise<GitResult> {
  if (updates.size <= MAX_NAMED_REFS) return send([...updates].map(([name, id]) => `${id ?? ''}:${name}`));
  const stage = `refs/veranda/outgoing/${randomUUID()}/`;
  const staged = [...updates].flatMap(([name, id]) => (id ? [[name.replace('refs/', stage), id] as const] : []));
  const deletions = [...updates].flatMap(([name, id]) => (id ? [] : [`:${name}`]));
  await clone.updateRefs(new Map(staged));
  try {
    const result = await send([`${stage}*:refs/*`, ...deletions]);
    // A glob passes over refs that a damaged clone has lost, where a named one would fail.
    const isWhole = result.status !== 0 || result.stdout.split(`\t${stage}`).length > staged.length;
    return isWhole ? result : { status: 1, stdout: '', stderr: 'some staged refs were not pushed' };
  } finally {
    // The push's verdict matters more, and no later push looks in this folder.
    await clone.updateRefs(new Map(staged.map(([name]) => [name, null]))).catch(() => undefined);
  }
}

function rejection(url: string, refusals: readonly string[], stderr: string): VerandaError {
  const said = wordsOf(stderr)
    .split('\n')
    .filter((line) => line.startsWith('remote: ') && line !== 'remote: error:')
    .map((line) => line.slice('remote: '.length));
  // The other refs fail only because one did.
  const causes = [...new Set(refusals)].filter((refusal) => !/atomic push fail/.test(refusal));
  const reason = [...said, ...causes].join('\n');
  const remedy = causes.some((cause) => cause.includes('currently checked out'))
    ? 'The branch is checked out there. Register a bare repository, or check out another branch in that folder.'
    : 'Meet its rule, or ask its owner to allow the push.';
  const message = `${url} rejected the push, so nothing changed. ${remedy} It said:\n${reason}`;
  return new VerandaError('conflict', 'push-rejected', message, { reason });
}
