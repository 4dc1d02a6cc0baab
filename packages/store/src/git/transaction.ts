import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, VerandaError } from '@veranda/krm';
import type { Clone } from './clone';
import { CacheFault } from './failures';
import type { Mirror, Turn } from './mirror';
import { chainPlans, isNewCommit, type Plan, type PlannedUpdates, type Written } from './plan';
import { push } from './push';
import { GUARDS, type Refs, type RefUpdates, withUpdates } from './refs';

export interface PendingWrite {
  readonly folder: string;
  readonly plan: (refs: Refs) => Promise<Plan<unknown>>;
  /** Whether it rests on no ref but those that it moves. Their leases then prove that it saw the latest. */
  readonly isSelfContained: boolean;
  readonly resolve: (written: Written<unknown>) => void;
  readonly reject: (error: unknown) => void;
}

interface Planned extends Plan<unknown> {
  readonly write: PendingWrite;
}

interface Attempt extends Written<unknown> {
  readonly witness: string;
  readonly before: Refs;
}

const MAX_RACES = 60;
const MAX_WAITS_FOR_LOCKS = 8;
const MAX_RESENDS = 2;

/** Lands writes to separate folders in as few atomic pushes as the remote allows. Each gets its own outcome. */
export class Transaction {
  /** The writes without an outcome, and their pushes so far. Outlives a repair, so that none is made twice. */
  readonly #open: Map<PendingWrite, Attempt[]>;
  /** The writes whose last push has not been looked for on the remote. */
  readonly #inDoubt = new Set<PendingWrite>();
  #refs: Refs = new Map();

  constructor(
    private readonly mirror: Mirror,
    writes: readonly PendingWrite[],
  ) {
    this.#open = new Map(writes.map((write) => [write, []]));
  }

  async run(): Promise<void> {
    let mayGuess = [...this.#open.keys()].every(({ isSelfContained }) => isSelfContained);
    try {
      await this.mirror.exclusive(async (turn) => {
        const guessed = mayGuess && turn.seen ? await this.#guess(turn.seen) : undefined;
        mayGuess = false;
        this.#refs = (guessed && turn.seen) ?? (await turn.sync());
        await this.#land(turn, [...this.#open.keys()], guessed);
      });
    } catch (error) {
      for (const write of this.#inDoubt) this.#fail([write], outcomeUnknown(this.mirror.clone.url, error));
      this.#fail([...this.#open.keys()], error);
    }
  }

  /** Spares a request to the remote. No lease vouches for a refusal or for having nothing to do, so those are not guessed. */
  async #guess(refs: Refs): Promise<Planned[] | undefined> {
    const all = [...this.#open.keys()].map(async (write) => ({ ...(await write.plan(refs)), write }));
    const plans = await allEnded(all).catch(() => undefined);
    return plans?.every(({ updates }) => updates.size > 0) ? plans : undefined;
  }

  async #land(turn: Turn, writes: readonly PendingWrite[], guessed?: readonly Planned[]): Promise<void> {
    const { clone } = this.mirror;
    for (let race = 0, waits = 0, resends = 0; race < MAX_RACES; race++) {
      const before = this.#refs;
      const plans = (race === 0 && guessed) || (await this.#planAll(writes));
      const group = plans.map(({ write }) => write);
      if (group.length === 0) return;
      // Each would start the branch.
      if (before.size === 0 && group.length > 1) return this.#landApart(turn, group, group.slice(0, 1));

      const updates = await writeCommits(clone, chainPlans(plans));
      const outcome = await push(clone, before, updates);
      if (outcome.kind === 'landed') {
        this.#refs = await turn.record(before, updates);
        for (const { write, result } of plans) this.#succeed(write, { refs: this.#refs, result });
        return;
      }
      if (plans === guessed && outcome.kind === 'unknown' && !outcome.hasSent) throw outcome.error;
      // Even a refusal proves nothing: when a connection drops, curl sends the push again, and it loses to itself.
      const refs = withUpdates(before, updates);
      for (const { write, witness, result } of plans) this.#open.get(write)?.push({ refs, result, witness, before });
      for (const write of group) this.#inDoubt.add(write);
      if (outcome.kind === 'unknown') {
        if (await this.#haveLanded(turn, group)) return;
        if (outcome.error instanceof CacheFault) throw outcome.error;
        // The remote may still be working on the push. Sending it again is safe, since only one can have the leases.
        if (outcome.error.code !== 'timeout' && resends++ < MAX_RESENDS) continue;
        return this.#fail(group, outcomeUnknown(clone.url, outcome.error));
      }

      await sleep(Math.random() * Math.min(500, 20 * 2 ** race));
      this.#refs = await turn.sync();
      const hasMoved = (ref: string): boolean => this.#refs.get(ref) !== before.get(ref);
      const overtaken = plans.filter((plan) => [...plan.updates.keys()].some(hasMoved)).map(({ write }) => write);
      if (overtaken.length === group.length) continue;
      if (overtaken.length > 0) return this.#landApart(turn, group, overtaken);
      if (outcome.isBusy && waits++ < MAX_WAITS_FOR_LOCKS) continue;
      // A hook need not say which ref it objects to, so halving finds out.
      if (group.length > 1) return this.#landApart(turn, group, group.slice(0, group.length >> 1));
      return this.#fail(group, outcome.error);
    }
    const message = `Others keep writing to ${clone.url}. Try again.`;
    this.#fail(writes, new VerandaError('conflict', 'repository-busy', message));
  }

  async #landApart(turn: Turn, group: readonly PendingWrite[], first: readonly PendingWrite[]): Promise<void> {
    const rest = group.filter((write) => !first.includes(write));
    await this.#land(turn, first);
    await this.#land(turn, rest);
  }

  /** Settles the writes that have landed, break a rule or change nothing, and returns the plans of the others. */
  async #planAll(writes: readonly PendingWrite[]): Promise<Planned[]> {
    const refs = this.#refs;
    const planOne = async (write: PendingWrite): Promise<Planned[]> => {
      if (!this.#open.has(write) || (await this.#settleIfLanded(write))) return [];
      try {
        const plan = await write.plan(refs);
        if (plan.updates.size > 0) return [{ ...plan, write }];
        this.#succeed(write, { refs, result: plan.result });
      } catch (error) {
        if (error instanceof CacheFault) throw error;
        this.#fail([write], error);
      }
      return [];
    };
    return (await allEnded(writes.map(planOne))).flat();
  }

  async #settleIfLanded(write: PendingWrite): Promise<boolean> {
    const { clone } = this.mirror;
    for (const { refs, result, witness, before } of this.#open.get(write) ?? []) {
      const [commit = '', tip] = [refs.get(witness), this.#refs.get(witness)];
      if (tip === before.get(witness)) continue;
      // A commit that never landed is gone from a clone that has been replaced since.
      const isThere =
        commit === '' ? tip === undefined : (await clone.objects.find(commit)) && (await clone.reaches(tip, commit));
      if (isThere) {
        this.#succeed(write, { refs, result });
        return true;
      }
    }
    this.#inDoubt.delete(write);
    return false;
  }

  /** After a push without a verdict: asks the remote, and settles the writes that it has. */
  async #haveLanded(turn: Turn, group: readonly PendingWrite[]): Promise<boolean> {
    this.#refs = await turn.sync();
    return (await allEnded(group.map((write) => this.#settleIfLanded(write)))).every(Boolean);
  }

  #succeed(write: PendingWrite, written: Written<unknown>): void {
    if (this.#open.delete(write)) write.resolve(written);
  }

  #fail(writes: readonly PendingWrite[], error: unknown): void {
    for (const write of writes) if (this.#open.delete(write)) write.reject(error);
  }
}

/** Like `Promise.all`, but leaves nothing running that could settle a write during the repair that follows a failure. */
async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

async function writeCommits(clone: Clone, planned: PlannedUpdates): Promise<RefUpdates> {
  // No host asks for a guard's signature, and each would double the cost of signing.
  const toSign = [...planned].flatMap(([ref, target]) =>
    isNewCommit(target) && !ref.startsWith(GUARDS) ? [target] : [],
  );
  const ids = await clone.writeCommits([...planned.values()].filter(isNewCommit), toSign);
  return new Map(
    [...planned].map(([ref, target]) => [ref, isNewCommit(target) ? (ids.get(target) as string) : target]),
  );
}

function outcomeUnknown(url: string, cause: unknown): VerandaError {
  const message = `The connection to ${url} was lost during a push, which may have landed. Refresh before you try again.`;
  return new VerandaError('unreachable', 'outcome-unknown', `${message} ${messageOf(cause)}`);
}
