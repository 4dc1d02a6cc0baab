import { createHash, randomUUID } from 'node:crypto';
import { remembered } from '@veranda/krm';
import type { NewCommit } from '../git/fast-import';
import { formatMessage, noteOf } from '../git/messages';
import type { Objects } from '../git/objects';
import { GUARDS, type Refs } from '../git/refs';
import type { Actor } from '../package-store';
import { numberOf, parseRevisionRef } from './layout';

/** Named by a hash, since git cannot hold both `guards/a` and `guards/a/b`, nor spell every path. */
export function guardRef(path: string): string {
  return GUARDS + createHash('sha256').update(path).digest('hex').slice(0, 32);
}

/** The highest number that the package has ever had, whoever gave it and whether or not its tag remains. */
export async function highestNumber(objects: Objects, refs: Refs, path: string): Promise<number> {
  const guard = refs.get(guardRef(path));
  const remembered = guard === undefined ? 0 : (noteOf((await objects.commit(guard)).message)?.highest ?? 0);
  return Math.max(remembered, highestTags(refs).get(path) ?? 0);
}

/** By package path. One pass serves all the writes that are planned on these refs. */
const highestTags = remembered((refs: Refs): Map<string, number> => {
  const highest = new Map<string, number>();
  for (const name of refs.keys()) {
    const ref = parseRevisionRef(name);
    if (ref?.lifecycle === 'Published') highest.set(ref.path, Math.max(highest.get(ref.path) ?? 0, numberOf(ref.leaf)));
  }
  return highest;
});

export interface GuardStep {
  readonly actor: Actor;
  readonly action: string;
  readonly subject: string;
  readonly reason?: string | undefined;
  /** The number that this write gives, if it publishes. */
  readonly gives?: number | undefined;
}

export async function advanceGuard(objects: Objects, refs: Refs, path: string, step: GuardStep): Promise<NewCommit> {
  const { actor, action, subject, reason, gives } = step;
  const previous = refs.get(guardRef(path));
  // The random id keeps two equal writes in one second from being one commit, which git would let both push.
  const note = { action, path, highest: gives ?? (await highestNumber(objects, refs, path)), write: randomUUID() };
  return { parents: previous ? [previous] : [], author: actor, message: formatMessage({ subject, reason, note }) };
}
