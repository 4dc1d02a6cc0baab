import { setTimeout as sleep } from 'node:timers/promises';
import { groupBy, stringAt, type ValueMap } from '@veranda/krm';
import type { Actor, KubeObject } from '@veranda/store';
import {
  type ForeignVariants,
  lockedAmong,
  type ObjectChange,
  type ObjectPlan,
  openConflictsOf,
  type PackageAddress,
  type ReconcileOutcome,
  type Repository,
  type Revision,
  readContent,
  readLatest,
  Secrets,
  secretsOf,
  type VariantStatus,
  type Workflow,
} from '@veranda/workflow';
import type { Porch } from '../cluster/porch';
import type { Porches } from '../cluster/porches';
import { applyInPorch, planInPorch } from './porch-objects';
import { porchAuthorsIn, withPorchAuthor } from './porch-variant-authors';
import { fleetName, setUpstreamInPorch, statusInPorch } from './variant-status';

const CONTROLLER_WAIT_MS = 120_000;
const CONTROLLER_POLL_MS = 250;

type Deps = Pick<Workflow, 'catalog' | 'compute' | 'records' | 'deletionProposers' | 'log'>;

/** The variants of each Porch, which the fleet names `cluster:variant`. */
export class PorchVariants implements ForeignVariants {
  /** By variant, the upstream that it was just moved to. A set's controller takes a moment to pass that on. */
  private readonly due = new Map<string, string>();
  private readonly conflictCounts = new WeakMap<Revision, number>();

  constructor(
    private readonly deps: Deps,
    private readonly porches: Porches,
  ) {}

  serves(repository: Repository): boolean {
    return this.porches.keeperOf(repository) !== undefined;
  }

  list(): VariantStatus[] {
    return this.porches.all.flatMap((porch) =>
      [...porch.variants.items.values()].map((it) => this.statusOf(porch, it)),
    );
  }

  find(name: string): VariantStatus | undefined {
    const found = this.locate(name);
    return found && this.statusOf(found.porch, found.object);
  }

  packageOf(name: string): VariantStatus['downstream'] | undefined {
    return this.find(name)?.downstream;
  }

  /** They are only waited for. */
  reconcile(names: readonly string[]): Promise<ReconcileOutcome[]> {
    return Promise.all(names.map((name) => this.awaitController(name)));
  }

  async setUpstream(names: readonly string[], revision: Revision, actor: Actor): Promise<void> {
    await this.noteChange(
      names.flatMap((name) => this.find(name)?.downstream ?? []),
      [],
      actor,
    );
    for (const [porch, own] of groupBy(
      names.flatMap((name) => this.locate(name) ?? []),
      ({ porch }) => porch,
    ))
      await setUpstreamInPorch(
        this.deps.catalog,
        porch,
        own.map(({ object }) => object),
        revision,
        actor,
      );
    for (const name of names) this.due.set(name, revision.id);
  }

  async apply(
    porch: Porch,
    change: ObjectChange,
    actor: Actor,
    confirmed: readonly string[] = [],
  ): Promise<ObjectPlan> {
    const plan = this.deps.deletionProposers && (await planInPorch(porch, change, actor));
    if (plan?.deletions.every((address) => confirmed.includes(address))) {
      const packagesOf = (...actions: string[]): PackageAddress[] =>
        plan.targets
          .filter(({ action }) => actions.includes(action))
          .map((target) => ({ repo: porch.shownName(target.repo), package: target.package }));
      await this.noteChange(packagesOf('create', 'change'), packagesOf('delete'), actor);
    }
    return applyInPorch(porch, change, actor, confirmed);
  }

  ownerOf({ repository, stored }: Revision): string | undefined {
    const porch = this.porches.keeperOf(repository);
    const isOwner = ({ spec }: KubeObject): boolean =>
      stringAt(spec as ValueMap, 'downstream', 'package') === stored.package &&
      porch?.shownName(stringAt(spec as ValueMap, 'downstream', 'repo') ?? '') === repository.settings.name;
    const owner = [...(porch?.variants.items.values() ?? [])].find(isOwner);
    return porch && owner && fleetName(porch, owner.metadata.name);
  }

  async authorsOf(proposal: Revision): Promise<Actor[]> {
    return porchAuthorsIn(await readLatest(this.deps.records), proposal);
  }

  /** Where nobody may approve their own change. Porch's controller drafts and proposes in its own name. */
  private async noteChange(changed: PackageAddress[], deleted: PackageAddress[], actor: Actor): Promise<void> {
    const { catalog, records, deletionProposers } = this.deps;
    if (!deletionProposers) return;
    await records.update(actor, "Note who changes Porch's variants", (files) =>
      withPorchAuthor(files, catalog, changed, actor),
    );
    const doomed = deleted.flatMap((address) => catalog.find(address.repo)?.packages.get(address.package) ?? []);
    await deletionProposers.note(
      doomed.filter(({ isPublished }) => isPublished).map(({ id }) => id),
      actor,
    );
  }

  private locate(name: string): { porch: Porch; object: KubeObject } | undefined {
    const [cluster, variant = ''] = name.split(':');
    const porch = this.porches.all.find((it) => it.cluster.connection.name === cluster);
    const object = porch?.variants.items.get(variant);
    return porch && object && { porch, object };
  }

  /** A draft's conflicts are counted in the background. */
  private statusOf(porch: Porch, object: KubeObject): VariantStatus {
    const status = statusInPorch(this.deps.catalog, porch, object);
    const { target: draft, openConflicts } = status;
    if (!draft || openConflicts === 0) return status;
    if (!this.conflictCounts.has(draft)) {
      this.conflictCounts.set(draft, 1);
      readContent(draft)
        .then(({ merges }) => openConflictsOf(this.deps, ...merges))
        .then(({ length }) => this.conflictCounts.set(draft, length))
        .catch((err: unknown) => {
          this.conflictCounts.delete(draft);
          this.deps.log.error({ err }, `The conflicts of ${draft.id} could not be counted`);
        });
    }
    return { ...status, openConflicts: this.conflictCounts.get(draft) ?? 1 };
  }

  private async awaitController(name: string): Promise<ReconcileOutcome> {
    const due = this.due.get(name);
    this.due.delete(name);
    const deadline = Date.now() + CONTROLLER_WAIT_MS;
    for (; ; await sleep(CONTROLLER_POLL_MS, undefined, { ref: false })) {
      const status = this.find(name);
      const [wanted, lock] = [status?.wanted, status?.target?.upstreamLock];
      const hasHeard = wanted !== undefined && wanted.id === (due ?? wanted.id);
      if (hasHeard && lock && lockedAmong([wanted], lock)) return { name, status, error: undefined };
      // Porch's controller upgrades only what is published.
      if (hasHeard && status?.target?.isPublished === false)
        return { name, status, error: `Porch upgrades it once ${status.target.label} is published or discarded.` };
      if (Date.now() < deadline && status) continue;
      const words = status ? await this.complaintOf(status) : '';
      return { name, status, error: `Porch's controller has not made the draft. ${words}`.trim() };
    }
  }

  /** The controller repeats what a function said, and a job's record keeps it. Words that cannot be masked are left out. */
  private complaintOf({ ready, target, wanted }: VariantStatus): Promise<string> {
    const quoted = [target, wanted].filter((revision) => revision !== undefined);
    return secretsOf(this.deps.compute, quoted).then(
      (found) => new Secrets(found).message(ready.message),
      () => '',
    );
  }
}
