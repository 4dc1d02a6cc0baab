import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, VerandaError } from '@veranda/krm';
import PQueue from 'p-queue';
import type { GitRunner } from '../git/runner';
import type { Actor } from '../package-store';
import { configuredKey } from './configured-key';
import type { Sign, SigningKey } from './key';
import { ownCommitter, ownKey } from './own-key';
import type { SigningSettings } from './settings';

/** How long the user's git settings are kept. */
const KEPT_MS = 60_000;

/** The key that a cache's commits are signed with, if there is one. */
export class Signer {
  readonly key: () => Promise<SigningKey | undefined>;
  /** Known also after the user's git has stopped signing, so that earlier commits keep their meaning. */
  readonly owner: () => Promise<Actor | undefined>;
  readonly isUsersOwn: boolean;
  readonly #queue: PQueue;

  constructor(runner: GitRunner, settings: SigningSettings) {
    const configured = typeof settings === 'object' ? configuredKey(runner, settings) : undefined;
    this.isUsersOwn = settings === 'own';
    this.key = this.isUsersOwn ? kept(() => ownKey(runner)) : async () => configured;
    this.owner = this.isUsersOwn ? kept(() => ownCommitter(runner)) : async () => configured?.owner;
    // A person's agent may ask them, and should ask one thing at a time.
    this.#queue = new PQueue({ concurrency: this.isUsersOwn ? 1 : 4 });
  }

  /** A key's failure is never a `CacheFault`, since no fresh clone cures it. */
  use<T>(key: SigningKey, work: (sign: Sign, folder: string) => Promise<T>): Promise<T> {
    return this.#queue.add(async () => {
      const folder = await mkdtemp(join(tmpdir(), 'veranda-key-'));
      try {
        return await key.use(folder, (sign) => work(sign, folder));
      } catch (error) {
        if (error instanceof VerandaError) throw error;
        const message = `The commit could not be signed, so nothing changed. ${key.remedy}\n${messageOf(error)}`;
        throw new VerandaError('unreachable', 'signing-failed', message);
      } finally {
        await rm(folder, { recursive: true, force: true, maxRetries: 3 });
      }
    });
  }
}

function kept<T>(read: () => Promise<T>): () => Promise<T> {
  let last: { readonly reading: Promise<T>; readonly at: number } | undefined;
  return () => {
    if (!last || performance.now() - last.at > KEPT_MS) last = { reading: read(), at: performance.now() };
    return last.reading;
  };
}
