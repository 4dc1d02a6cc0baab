import { setTimeout as sleep } from 'node:timers/promises';
import { type Files, messageOf, VerandaError } from '@veranda/krm';
import type { Repository } from '../../catalog/repository';
import { RepositoryQueue } from '../../drafts/repository-queue';
import { inTurn } from '../../drafts/turns';
import type { Services } from '../../services';
import { sharedRun } from '../../shared-run';
import { type Intentions, readIntentions } from '../intentions';
import { addressOf, type PackageAddress } from '../objects/specs';
import { carryOut, readDeletions, withoutDeletions } from './deletions';
import { RECONCILER } from './next-change';
import { type Following, planFollowing, unfollowed, withFollowed } from './roll-backs';
import { keyOf, observe, obstacleIn, type Situation, type Workable } from './situation';
import { type Settlement, takeStep } from './take-step';
import { blocked, PENDING, type Verdict } from './verdict';

const MOST_STEPS = 6;
const CROWD = 40;
const GATHER_MS = 300;

/** Brings packages to what the control repository asks. All that it remembers is which situations it has judged. */
export class Reconciler {
  private files: Files = new Map();
  private isClosed = false;
  private readonly settled = new Map<string, Settlement>();
  private readonly running = new Map<string, Promise<void>>();
  private readonly queue = new RepositoryQueue();
  private readonly refreshes = new WeakMap<Repository, () => Promise<void>>();
  private readonly followings: Following[] = [];
  private readonly deletionFailures = new Map<string, string>();

  constructor(
    private readonly services: Services,
    private readonly onChange: () => void,
  ) {}

  get intentions(): Intentions {
    return readIntentions(this.files);
  }

  /** Confirmed deletions that are not done yet, each with what stopped the last attempt. */
  get pendingDeletions(): (PackageAddress & { error: string | null })[] {
    return readDeletions(this.files).map((deletion) => ({
      repo: deletion.repo,
      package: deletion.package,
      error: this.deletionFailures.get(addressOf(deletion)) ?? null,
    }));
  }

  /** Takes in the control repository as it was last seen. */
  readonly load = sharedRun(async () => {
    const { catalog } = this.services;
    const files = await catalog.control.read();
    if (files === this.files) return;
    await catalog.adoptSettings();
    this.files = files;
    const { variants } = this.intentions;
    for (const name of this.settled.keys()) if (!variants.has(name)) this.settled.delete(name);
    this.onChange();
  });

  readonly fetch = sharedRun(async () => {
    await this.services.catalog.control.refresh();
    await this.load();
  });

  /** Every write asks for a fetch first. In a crowd they gather for it, and then share their pushes too. */
  private readonly fetchTogether = sharedRun(async () => {
    if (this.running.size > CROWD) await sleep(GATHER_MS);
    await this.fetch();
  });

  /** The variants of a whole wave of roll backs move in one commit. */
  private readonly follow = sharedRun(async () => {
    const due = this.followings.splice(0);
    await this.services.catalog.control.update(RECONCILER, 'Follow published roll backs', (files) =>
      withFollowed(files, due),
    );
    await this.load();
  });

  verdictOn(situation: Situation): Verdict {
    const settlement = this.settled.get(situation.variant.name);
    return settlement?.key === keyOf(situation) ? settlement.verdict : PENDING;
  }

  /** Resolves once the variant has been judged as things stood at the call. `retry` distrusts a verdict that may pass. */
  async reconcile(name: string, retry: boolean): Promise<void> {
    const earlier = this.running.get(name);
    const { error, mayPass } = this.settled.get(name)?.verdict ?? PENDING;
    const situation = this.situationOf(name);
    if (!situation || (!earlier && this.verdictOn(situation) !== PENDING && !(retry && (mayPass || error)))) return;
    const work = (): Promise<void> =>
      inTurn(`variant ${addressOf(situation.variant.spec.downstream)}`, () => this.converge(name, retry && !earlier));
    const run: Promise<void> = Promise.resolve(earlier)
      .then(() => this.queue.add(situation.variant.spec.downstream.repo, work))
      .finally(() => this.running.get(name) === run && this.running.delete(name));
    this.running.set(name, run);
    await run;
  }

  /** Starts on whatever has changed since it was judged. Each run asks for another sweep when it ends. */
  sweep(retry: boolean): void {
    for (const name of this.intentions.variants.keys()) {
      if (!this.running.has(name)) void this.reconcile(name, retry && this.settled.get(name)?.verdict.mayPass === true);
    }
  }

  readonly finishDeletions = sharedRun(async () => {
    if (this.isClosed || readDeletions(this.files).length === 0) return;
    await this.fetch();
    const wanted = new Set([...this.intentions.variants.values()].map(({ spec }) => addressOf(spec.downstream)));
    const deletions = readDeletions(this.files);
    this.deletionFailures.clear();
    await Promise.all(
      deletions
        .filter((deletion) => !wanted.has(addressOf(deletion)))
        .map((deletion) =>
          this.queue
            .add(deletion.repo, () => inTurn(`variant ${addressOf(deletion)}`, () => carryOut(this.services, deletion)))
            .catch((error) => void this.deletionFailures.set(addressOf(deletion), messageOf(error))),
        ),
    );
    const done = deletions.filter((deletion) => !this.deletionFailures.has(addressOf(deletion)));
    if (done.length > 0)
      await this.services.catalog.control.update(RECONCILER, 'Finish confirmed deletions', (files) =>
        withoutDeletions(files, done),
      );
    await this.load();
  });

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([...this.running.values(), this.finishDeletions()]);
  }

  private situationOf(name: string): Situation | undefined {
    const variant = this.intentions.variants.get(name);
    return variant && observe(this.services.catalog, variant);
  }

  private async converge(name: string, isRetry: boolean): Promise<void> {
    for (let step = 1; !this.isClosed; step++) {
      const situation = this.situationOf(name);
      if (!situation || (step === 1 && !isRetry && this.verdictOn(situation) !== PENDING)) break;
      const settlement = await this.attempt(situation, step);
      if (!settlement) continue;
      this.settled.set(name, settlement);
      break;
    }
    this.onChange();
  }

  private async attempt(situation: Situation, step: number): Promise<Settlement | undefined> {
    const { variant, source, home } = situation;
    const failure = (message: string): Settlement => ({
      key: keyOf(situation),
      verdict: blocked({ reason: 'Error', message, stalls: false }),
    });
    const obstacle = obstacleIn(situation);
    // Another replica may have published the upstream a moment ago.
    if (obstacle?.reason === 'UpstreamNotFound' && step === 1) return this.refresh(source);
    // The upstream that was undone may well have been deleted since.
    const rollBacks = step > MOST_STEPS ? [] : unfollowed(this.files, situation);
    if (obstacle && rollBacks.length === 0) return { key: keyOf(situation), verdict: blocked(obstacle) };
    if (step > MOST_STEPS)
      return failure('The package kept changing while it was being brought up to date. Veranda will try again.');
    try {
      if (rollBacks.length === 0)
        return await takeStep(this.services, situation as Workable, () => this.isStillWanted(situation));
      this.followings.push(await planFollowing(this.services, situation, rollBacks));
      await this.follow();
      return undefined;
    } catch (error) {
      // A rival's write is no failure: look again at what it left.
      if (error instanceof VerandaError && error.kind !== 'invalid') await this.refresh(home);
      const now = this.situationOf(variant.name);
      return now && keyOf(now) === keyOf(situation) ? failure(messageOf(error)) : undefined;
    }
  }

  /** Asks the remotes themselves: a replica that is behind would otherwise undo the work of one that is not. */
  private async isStillWanted(situation: Situation): Promise<boolean> {
    const { variant, source, upstream } = situation;
    // A tag stays as it is, but a branch moves.
    await Promise.all([this.fetchTogether(), this.refresh(upstream?.stored.onBranch ? source : undefined)]);
    const now = this.situationOf(variant.name);
    return !this.isClosed && now !== undefined && keyOf(now) === keyOf(situation);
  }

  async refresh(repository: Repository | undefined): Promise<undefined> {
    if (!repository) return;
    const refresh = this.refreshes.get(repository) ?? sharedRun(() => repository.refresh());
    this.refreshes.set(repository, refresh);
    await refresh();
  }
}
