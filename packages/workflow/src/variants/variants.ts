import { isPending, remembered, VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { logAs } from '../basics/dependencies';
import { findOrRefresh } from '../basics/replicas';
import { batched } from '../basics/shared-run';
import { countOf } from '../basics/words';
import type { WorkQueue } from '../basics/work-queue';
import type { Reader } from '../catalog/reader';
import type { PackageAddress, Revision } from '../catalog/revision';
import { type DesiredState, readDesiredState, requireVariant, type Variant } from './desired/desired-state';
import { downstreamOf, observe } from './desired/observed-state';
import { withUpstream } from './desired/set-upstream';
import { VariantHistory } from './desired/variant-history';
import type {
  ObjectChange,
  ObjectPlan,
  ReconcileOutcome,
  VariantSource,
  VariantStatus,
} from './desired/variant-source';
import { withoutVariants } from './desired/without-variants';
import { addressOf } from './objects/specs';
import { type Preview, previewVariant } from './plan/preview';
import { confirmedFiles, project } from './plan/project';
import { planWarnings } from './plan/warnings';
import type { VariantDeps } from './reconcile/next-change';
import { Reconciler } from './reconcile/reconciler';
import { PENDING } from './reconcile/status';
import { variantAuthors } from './variant-authors';

/** Events come in bursts, and one sweep serves a whole burst. */
const GATHER_MS = 100;
const RETRY_MS = 15_000;
const MOST_PASSES = 4;

/** PackageVariants and their sets: the objects in the control repository, and the packages that they call for. */
export class Variants implements VariantSource {
  private readonly reconciler: Reconciler;
  private readonly stops: (() => void)[] = [];
  private gathering: NodeJS.Timeout | undefined;
  private hasNews = false;
  private readonly history: VariantHistory;
  /** The removals of one job share their commits, since each commit has its sets expanded again. */
  private readonly retirerFor = remembered((actor: Actor) =>
    batched((removed: { name: string; address: PackageAddress }[]) =>
      this.deps.catalog.control.update(
        actor,
        `Delete the variants of ${countOf(removed.length, 'removed package')}`,
        (files) => {
          const { variants } = readDesiredState(files);
          const own = removed.filter(({ name, address }) => {
            const downstream = variants.get(name)?.spec.downstream;
            return downstream && addressOf(downstream) === addressOf(address);
          });
          return withoutVariants(files, new Set(own.map(({ name }) => name)));
        },
      ),
    ),
  );

  constructor(
    private readonly deps: VariantDeps,
    queue: WorkQueue,
    private readonly publish: (event: { type: 'variants' }) => void,
  ) {
    this.history = new VariantHistory(deps.catalog.control);
    this.reconciler = new Reconciler(deps, queue, () => {
      this.hasNews = true;
      this.sweepSoon();
    });
  }

  start(): void {
    const { catalog } = this.deps;
    const retries = setInterval(() => void this.sweep(true), RETRY_MS);
    this.stops.push(
      catalog.subscribe(() => this.sweepSoon()),
      catalog.control.watch(() => this.sweepSoon()),
      () => clearInterval(retries),
    );
    void this.sweep(true);
  }

  async close(): Promise<void> {
    for (const stop of this.stops.splice(0)) stop();
    clearTimeout(this.gathering);
    await this.reconciler.close();
  }

  /** The objects of the control repository as last seen. */
  async desired(): Promise<DesiredState> {
    await this.reconciler.load();
    return this.reconciler.desired;
  }

  async pendingDeletions(): Promise<Reconciler['pendingDeletions']> {
    await this.reconciler.load();
    return this.reconciler.pendingDeletions;
  }

  list(): VariantStatus[] {
    return [...this.reconciler.desired.variants.values()].map((variant) => this.statusOf(variant));
  }

  find(name: string): VariantStatus | undefined {
    const variant = this.reconciler.desired.variants.get(name);
    return variant && this.statusOf(variant);
  }

  packageOf(name: string): PackageAddress | undefined {
    return this.reconciler.desired.variants.get(name)?.spec.downstream;
  }

  ownerOf({ siblings }: Revision): string | undefined {
    return downstreamOf(siblings).owner;
  }

  authorsOf(proposal: Revision): Promise<Actor[]> {
    return variantAuthors(this.deps, this.history, proposal);
  }

  async get(name: string): Promise<VariantStatus> {
    await findOrRefresh(async () => (await this.desired()).variants.has(name), { refresh: this.reconciler.fetch });
    return this.statusOf(requireVariant(this.reconciler.desired, name));
  }

  /** Reconciles against the remotes as they are now, not as they were last polled. */
  async refresh(names?: readonly string[]): Promise<VariantStatus[]> {
    await this.reconciler.fetch();
    const { desired } = this.reconciler;
    const chosen = names?.map((name) => requireVariant(desired, name)) ?? [...desired.variants.values()];
    const states = chosen.map((variant) => observe(this.deps.catalog, variant));
    const repositories = new Set(states.flatMap(({ source, home }) => [source, home]));
    await Promise.all([...repositories].map((repository) => repository?.refresh()));
    return (await this.reconcile(chosen.map(({ name }) => name))).flatMap(({ status }) => status ?? []);
  }

  /** By default, all of them. */
  async reconcile(names?: readonly string[]): Promise<ReconcileOutcome[]> {
    const { variants } = await this.desired();
    return Promise.all((names ?? [...variants.keys()]).map((name) => this.outcomeOf(name)));
  }

  async setUpstream(names: readonly string[], revision: Revision, actor: Actor): Promise<void> {
    const message = `Move ${names.length === 1 ? names[0] : `${names.length} variants`} to ${revision.label}`;
    await this.deps.catalog.control.update(actor, message, (files) => withUpstream(files, names, revision));
    await this.reconciler.load();
  }

  /** Deletes the variant that looks after a package, which would otherwise make the package again. */
  retire(name: string, address: PackageAddress, actor: Actor): Promise<void> {
    return this.retirerFor(actor)({ name, address });
  }

  /** What `apply` would do. */
  async plan(change: ObjectChange): Promise<ObjectPlan> {
    await this.reconciler.fetch();
    const projection = project(await this.deps.catalog.control.read(), change);
    const { plan, files, submitted } = projection;
    if (plan.problems.length > 0) return plan;
    const sent = new Set(submitted.map(({ key }) => key));
    await this.firstReads([...readDesiredState(files).variants.values()].filter(({ object }) => sent.has(object.key)));
    return { ...plan, problems: planWarnings(this.deps, projection) };
  }

  /** What a change would do to one variant's package. */
  async preview(change: ObjectChange, name: string, reader: Reader): Promise<Preview> {
    const { files } = project(await this.deps.catalog.control.read(), change);
    const desired = readDesiredState(files);
    await this.firstReads([requireVariant(desired, name)]);
    return previewVariant(this.deps, desired, name, reader);
  }

  /** One commit. Refused if the plan has an error, or a deletion that `confirmed` does not list. */
  async apply(change: ObjectChange, actor: Actor, confirmed: readonly string[] = []): Promise<ObjectPlan> {
    const expected = await this.plan(change);
    let { targets, deletions } = expected;
    await this.deps.catalog.control.update(actor, subjectOf(expected), (files) => {
      // Worked out again on the very files that are replaced, so that what someone added meanwhile is not deleted unconfirmed.
      const projection = project(files, change);
      ({ targets, deletions } = projection.plan);
      return confirmedFiles(projection, confirmed, actor, change.message);
    });
    await this.reconciler.load();
    // The change is committed. What fails here shows among the pending deletions, and is tried again.
    if (deletions.length > 0)
      await this.reconciler.finishDeletions().catch(logAs(this.deps.log, 'Deletions were not finished'));
    return { ...expected, targets, deletions };
  }

  /** A repository that was applied a moment ago is still being read, and would seem to lack its packages. */
  private async firstReads(variants: readonly Variant[]): Promise<void> {
    const names = new Set(variants.flatMap(({ spec }) => [spec.upstream.repo, spec.downstream.repo]));
    await Promise.all([...names].map((name) => this.deps.catalog.find(name)?.loaded));
  }

  private async outcomeOf(name: string): Promise<ReconcileOutcome> {
    for (let pass = 1; ; pass++) {
      const variant = this.reconciler.desired.variants.get(name);
      if (!variant) return { name, error: `There is no variant "${name}".`, status: undefined };
      const observed = observe(this.deps.catalog, variant);
      const status = this.reconciler.statusOn(observed);
      if (pass > 1 && status !== PENDING) return { name, error: status.error, status: this.statusOf(variant) };
      if (pass > MOST_PASSES)
        return { name, error: 'It is still being brought up to date.', status: this.statusOf(variant) };
      for (const repository of [observed.source, observed.home]) {
        await (repository?.state === 'failing' ? repository.refresh() : repository?.loaded);
      }
      await this.reconciler.reconcile(name, pass === 1);
    }
  }

  private statusOf(variant: Variant): VariantStatus {
    const observed = observe(this.deps.catalog, variant);
    const { home, upstream: wanted, draft, rollBacks, published } = observed;
    const { ready, stalled, render, waived, openConflicts, rollBack } = this.reconciler.statusOn(observed);
    const target = rollBacks.find(({ stored }) => stored.lifecycle === 'Proposed') ?? rollBack ?? draft ?? published;
    const { name, object, labels, spec } = variant;
    const { upstream, downstream } = spec;
    const set = object.role === 'set' ? object.name : undefined;
    const standing = { wanted, target, published, ready, stalled, render, waived, openConflicts };
    return { name, set, labels: { ...home?.settings.labels, ...labels }, upstream, downstream, ...standing };
  }

  private sweepSoon(): void {
    if (this.stops.length === 0) return;
    this.gathering ??= setTimeout(() => {
      this.gathering = undefined;
      void this.sweep(false);
    }, GATHER_MS);
  }

  private async sweep(retry: boolean): Promise<void> {
    try {
      await this.reconciler.load();
      this.reconciler.sweep(retry);
      if (this.hasNews) this.publish({ type: 'variants' });
      this.hasNews = false;
      if (retry) await this.reconciler.finishDeletions();
    } catch (err) {
      // The catalog reports a control repository that cannot be reached, and the next sweep tries again.
      if (!(err instanceof VerandaError && err.kind === 'unreachable') && !isPending(err))
        this.deps.log.error({ err }, 'The variants could not be swept');
    }
  }
}

function subjectOf({ objects }: ObjectPlan): string {
  const verb = objects.every(({ action }) => action === 'delete') ? 'Delete' : 'Apply';
  return `${verb} ${objects.length === 1 ? objects[0]?.key : `${objects.length} objects`}`;
}
