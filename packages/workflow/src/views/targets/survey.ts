import { setTimeout } from 'node:timers/promises';
import { type Compute, filesFromTexts, foldersAbove, relativeTo } from '@veranda/krm';
import { type Clock, loadFiles, ROOT_PACKAGE } from '@veranda/store';
import {
  type Deployment,
  type Placement,
  placementOf,
  summaryOf,
  type Target,
  type TargetIndex,
  type TargetOutput,
  withDeclared,
} from '@veranda/targets';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { type Logger, logAs } from '../../basics/dependencies';
import { atMost } from '../../basics/promises';
import { READS_ALL, type Reader } from '../../catalog/reader';
import type { Repository } from '../../catalog/repository';
import { currentOf, type Revision } from '../../catalog/revision';
import { withoutQuotes } from '../../catalog/revision-secrets';
import { homeOf } from '../../edits/package-targets';
import { indexOfRevision, type TargetDeps } from '../../targets/indexes';
import { type Fact, factsOf } from '../facts/package-facts';

/** What lists and searches keep of a target's output. */
export interface TargetFacts extends Pick<TargetOutput, 'status' | 'reason'> {
  readonly resources: number;
  readonly images: readonly string[];
  readonly charts: readonly { readonly name: string; readonly version: string }[];
  readonly facts: readonly Fact[];
}

/** A target as it stands on its branch. */
export interface SurveyedTarget extends Placement {
  readonly id: string;
  readonly repository: Repository;
  /** The package whose drafts edit it. */
  readonly package: string;
  readonly index: TargetIndex;
  readonly target: Target;
  readonly deployments: readonly Deployment[];
  /** The revision in which it can be opened. */
  readonly revision: Revision | undefined;
  /** Undefined until it has been built. */
  readonly built: TargetFacts | undefined;
}

export interface Survey {
  readonly index: TargetIndex | undefined;
  readonly targets: readonly SurveyedTarget[];
  /** False while what Flux and Argo CD objects declare is still being worked out. */
  readonly isWhole: boolean;
}

interface View {
  readonly mark: string;
  readonly until: number;
  readonly index: Promise<TargetIndex>;
}

/** What objects declare may depend on other repositories and on clusters. */
const INDEX_FRESH_MS = 60_000;
/** A list is not held up by a remote base that is slow to answer. */
const PATIENCE_MS = 1500;
const REMOTE_FRESH_MS = 10 * 60_000;
const YIELD_MS = 100;

/** Builds the targets of branches in the background, one at a time and only while nobody waits for another build. */
export class TargetSurvey {
  readonly #facts = new LRUCache<string, TargetFacts>({
    maxSize: 500_000,
    sizeCalculation: ({ facts }) => facts.length + 1,
    allowStale: true,
    noDeleteOnStaleGet: true,
  });
  readonly #indexes = new WeakMap<Repository, Map<boolean, View>>();
  readonly #queue = new PQueue({ concurrency: 1 });
  /** By the key of its facts: the newest state that wants each. */
  readonly #queued = new Map<string, () => boolean>();

  /** `readerOf` gives someone who sees one repository and no other. */
  constructor(
    private readonly deps: Omit<TargetDeps, 'reader'> & { readonly log: Logger; readonly clock: Clock },
    private readonly readerOf: (repository: string) => Reader,
  ) {}

  /** With `builds`, those that have not been built are queued. Whoever may not read everything shares the narrowest view. */
  async of(repository: Repository, { readsAll }: Reader, builds: boolean, patienceMs = PATIENCE_MS): Promise<Survey> {
    const branch = repository.plain ?? repository.revisions.find(({ stored }) => stored.onBranch);
    if (!branch || !repository.store.snapshots) return { index: undefined, targets: [], isWhole: true };
    const { name } = repository.settings;
    const views = this.#indexes.get(repository) ?? new Map<boolean, View>();
    this.#indexes.set(repository, views);
    const [mark, now] = [branch.stored.lock.commit, this.deps.clock.now()];
    let view = views.get(readsAll);
    if (view?.mark !== mark || view.until < now) {
      const reader = readsAll ? READS_ALL : this.readerOf(name);
      view = { mark, until: now + INDEX_FRESH_MS, index: indexOfRevision({ ...this.deps, reader }, branch) };
      view.index.catch(() => views.delete(readsAll));
      views.set(readsAll, view);
    }
    const index = await view.index;
    const declared = await atMost(patienceMs, index.declared());

    const targets = (declared ? withDeclared(index.folders, declared) : index.folders).map((target): SurveyedTarget => {
      const deployments = declared?.deployments.get(target.name) ?? [];
      const key = `${name} ${readsAll} ${target.digest()}`;
      if (builds && !this.#facts.has(key)) this.#enqueue(key, target, index, () => views.get(readsAll)?.mark === mark);
      const revision = repository.plain ?? packageHolding(repository, target.path);
      return {
        ...placementOf(target, deployments),
        id: `${name} ${target.name}`,
        repository,
        index,
        target,
        deployments,
        revision,
        package: packageHolding(repository, homeOf(target).path)?.stored.package ?? ROOT_PACKAGE,
        built: this.#facts.get(key),
      };
    });
    return { index, targets, isWhole: declared !== undefined };
  }

  idle(): Promise<void> {
    return this.#queue.onIdle();
  }

  close(): void {
    this.#queue.clear();
    this.#queued.clear();
  }

  #enqueue(key: string, target: Target, index: TargetIndex, isWanted: () => boolean): void {
    const isQueued = this.#queued.has(key);
    this.#queued.set(key, isWanted);
    if (isQueued) return;
    const build = async (): Promise<void> => {
      while (this.deps.builders.isBusy) await setTimeout(YIELD_MS);
      if (!this.#queued.get(key)?.()) return;
      const output = await target.build();
      this.#facts.set(key, await factsOfOutput(this.deps.compute, index, target, output), {
        ttl: output.isRemote ? REMOTE_FRESH_MS : 0,
      });
    };
    void this.#queue
      .add(build)
      .catch(logAs(this.deps.log, `The target ${target.name} could not be built`))
      .finally(() => this.#queued.delete(key));
  }
}

/** By a path from the git root. */
export function packageHolding({ settings, packages }: Repository, path: string): Revision | undefined {
  const inner = path === settings.directory ? '' : relativeTo(path, settings.directory);
  return [inner, ...foldersAbove(inner), ROOT_PACKAGE].map((name) => currentOf(packages.get(name) ?? [])).find(Boolean);
}

async function factsOfOutput(
  compute: Compute,
  { layout }: TargetIndex,
  target: Target,
  { status, reason, text = '', releases }: TargetOutput,
): Promise<TargetFacts> {
  const quoted =
    reason &&
    (await loadFiles(
      layout.snapshot,
      layout.secretSources().filter((path) => target.inputs.includes(path)),
    ));
  const [summary, { facts }] = await Promise.all([
    compute(summaryOf, text),
    compute(factsOf, filesFromTexts({ 'built.yaml': text })),
  ]);
  const charts = releases.map(({ chart: { name, version } }) => ({ name, version }));
  return {
    ...summary,
    status,
    reason: reason && quoted ? await withoutQuotes(compute, reason, quoted) : undefined,
    charts,
    facts,
  };
}
