import { type Files, messageOf, VerandaError } from '@veranda/krm';
import { logAs } from '../../basics/dependencies';
import { atMost } from '../../basics/promises';
import { batched, sharedRun } from '../../basics/shared-run';
import type { WorkQueue } from '../../basics/work-queue';
import type { PackageAddress } from '../../catalog/revision';
import { type DesiredState, readDesiredState } from '../desired/desired-state';
import { blockingConditionOf, keyOf, type ObservedState, observe, type Reconcilable } from '../desired/observed-state';
import { addressOf } from '../objects/specs';
import { carryOut, readDeletions, withoutDeletions } from './deletions';
import { RECONCILER, type VariantDeps } from './next-change';
import { type Following, planFollowing, unfollowed, withFollowed } from './roll-backs';
import { blocked, PENDING, type ReconcileStatus } from './status';
import { type Reconciled, takeStep } from './take-step';

const MOST_STEPS = 6;
const BUSY_FROM = 40;
const GATHER_MS = 1000;

/** Brings packages to what the control repository asks. All that it remembers is which states it has judged. */
export class Reconciler {
  private files: Files = new Map();
  private isClosed = false;
  private readonly reconciled = new Map<string, Reconciled>();
  private readonly running = new Map<string, Promise<void>>();

  private readonly deletionFailures = new Map<string, string>();

  constructor(
    private readonly deps: VariantDeps,
    private readonly queue: WorkQueue,
    private readonly onChange: () => void,
  ) {}

  get desired(): DesiredState {
    return readDesiredState(this.files);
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
    const { catalog } = this.deps;
    const files = await catalog.control.read();
    if (files === this.files) return;
    await catalog.adoptSettings();
    this.files = files;
    const { variants } = this.desired;
    for (const name of this.reconciled.keys()) if (!variants.has(name)) this.reconciled.delete(name);
    this.onChange();
  });

  readonly fetch = sharedRun(async () => {
    await this.deps.catalog.control.refresh();
    await this.load();
  });

  /** Every write fetches first. Above 40 running reconciles, wait up to a second for the others, to share a fetch and a push. */
  private readonly fetchTogether = sharedRun(this.fetch, async () => {
    if (this.running.size > BUSY_FROM) await atMost(GATHER_MS, this.deps.turns.untilShared());
  });

  /** The variants of a whole wave of roll backs move in one commit. */
  private readonly follow = batched(async (due: Following[]) => {
    await this.deps.catalog.control.update(RECONCILER, 'Follow published roll backs', (files) =>
      withFollowed(files, due),
    );
    await this.load();
  });

  statusOn(observed: ObservedState): ReconcileStatus {
    const reconciled = this.reconciled.get(observed.variant.name);
    return reconciled?.key === keyOf(observed) ? reconciled.status : PENDING;
  }

  /** A run that is under way is joined, so that a variant is started once. With `retry`, reconcile again if the last failure was transient. */
  async reconcile(name: string, retry: boolean): Promise<void> {
    if (this.running.has(name)) return this.running.get(name);
    const observed = this.observe(name);
    const status = observed && this.statusOn(observed);
    if (!observed || (status !== PENDING && !(retry && (status?.isTransient || status?.error)))) return;
    const { repo, package: packageName } = observed.variant.spec.downstream;
    const run = this.queue
      .add(repo, packageName, () => this.converge(name, retry))
      .finally(() => this.running.delete(name));
    this.running.set(name, run);
    await run;
  }

  /** Starts on whatever has changed since it was judged. Each run asks for another sweep when it ends. */
  sweep(retry: boolean): void {
    for (const name of this.desired.variants.keys()) {
      if (this.running.has(name)) continue;
      const isRetry = retry && this.reconciled.get(name)?.status.isTransient === true;
      this.reconcile(name, isRetry).catch(logAs(this.deps.log, `The variant ${name} could not be reconciled`));
    }
  }

  readonly finishDeletions = sharedRun(async () => {
    if (this.isClosed || readDeletions(this.files).length === 0) return;
    await this.fetch();
    const wanted = new Set([...this.desired.variants.values()].map(({ spec }) => addressOf(spec.downstream)));
    const deletions = readDeletions(this.files);
    this.deletionFailures.clear();
    const publisher = this.deps.publisher.together(deletions.map(({ repo }) => repo));
    await Promise.all(
      deletions
        .filter((deletion) => !wanted.has(addressOf(deletion)))
        .map((deletion) =>
          this.queue
            .add(deletion.repo, deletion.package, () => carryOut({ ...this.deps, publisher }, deletion))
            .catch((error) => void this.deletionFailures.set(addressOf(deletion), messageOf(error))),
        ),
    );
    await publisher.send();
    const done = deletions.filter((deletion) => !this.deletionFailures.has(addressOf(deletion)));
    if (done.length > 0)
      await this.deps.catalog.control.update(RECONCILER, 'Finish confirmed deletions', (files) =>
        withoutDeletions(files, done),
      );
    await this.load();
  });

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([...this.running.values(), this.finishDeletions()]);
  }

  private observe(name: string): ObservedState | undefined {
    const variant = this.desired.variants.get(name);
    return variant && observe(this.deps.catalog, variant);
  }

  private async converge(name: string, isRetry: boolean): Promise<void> {
    for (let step = 1; !this.isClosed; step++) {
      const observed = this.observe(name);
      if (!observed || (step === 1 && !isRetry && this.statusOn(observed) !== PENDING)) break;
      const reconciled = await this.attempt(observed, step);
      if (!reconciled) continue;
      this.reconciled.set(name, reconciled);
      break;
    }
    this.onChange();
  }

  private async attempt(observed: ObservedState, step: number): Promise<Reconciled | undefined> {
    const { variant, source, home } = observed;
    const failure = (message: string): Reconciled => ({
      key: keyOf(observed),
      status: blocked({ reason: 'Error', message, stalls: false }),
    });
    const blocking = blockingConditionOf(observed);
    // Another replica may have published the upstream a moment ago.
    if (blocking?.reason === 'UpstreamNotFound' && step === 1) return source?.refresh().then(() => undefined);
    // The upstream that was undone may well have been deleted since.
    const rollBacks = step > MOST_STEPS ? [] : unfollowed(this.files, observed);
    if (blocking && rollBacks.length === 0) return { key: keyOf(observed), status: blocked(blocking) };
    if (step > MOST_STEPS)
      return failure('The package kept changing while it was being brought up to date. Veranda will try again.');
    try {
      if (rollBacks.length === 0)
        return await takeStep(this.deps, observed as Reconcilable, () => this.isStillWanted(observed));
      await this.follow(await planFollowing(this.deps, observed, rollBacks));
      return undefined;
    } catch (error) {
      // A rival's write is no failure: look again at what it left.
      if (error instanceof VerandaError && error.kind !== 'invalid') await home?.refresh();
      const now = this.observe(variant.name);
      return now && keyOf(now) === keyOf(observed) ? failure(messageOf(error)) : undefined;
    }
  }

  /** Asks the remotes themselves: a replica that is behind would otherwise undo the work of one that is not. */
  private async isStillWanted(observed: ObservedState): Promise<boolean> {
    const { variant, source, upstream } = observed;
    // A tag stays as it is, but a branch moves.
    await Promise.all([this.fetchTogether(), upstream?.stored.onBranch && source?.refresh()]);
    const now = this.observe(variant.name);
    return !this.isClosed && now !== undefined && keyOf(now) === keyOf(observed);
  }
}
