import { groupBy, VerandaError } from '@veranda/krm';
import { digestOf } from '@veranda/store';
import { rankOfEnvironment } from '@veranda/targets';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { logAs } from '../../basics/dependencies';
import { READS_ALL } from '../../catalog/reader';
import type { Repository } from '../../catalog/repository';
import { homeOf } from '../../edits/package-targets';
import type { EditDeps } from '../../edits/plan';
import { environmentAt, environmentKeyOf } from '../../edits/promotion/environment';
import { noteLandings } from '../../edits/promotion/landings';
import { Pair } from '../../edits/promotion/pair';
import { type Waiting, waitingIn } from '../../edits/promotion/waiting';
import { keyOfPair, type PastPromotion, type Place } from '../../records/promotions';
import type { SurveyedTarget, TargetSurvey } from './survey';

/** What waits to move on from one environment to another. */
export interface Backlog {
  readonly from: Place;
  readonly to: Place;
  /** Undefined until it has been worked out. */
  readonly changes: number | undefined;
  /** The id of an open draft that promotes it. */
  readonly draft: string | undefined;
}

type Ends = Pick<Backlog, 'from' | 'to'>;

export async function waitingBetween(deps: EditDeps, { from, to }: Ends): Promise<Waiting> {
  const source = await environmentAt(deps, from);
  await deps.reader.check(source.revision);
  return waitingIn(deps, new Pair(deps, source, await environmentAt(deps, to)));
}

/** Counts in the background what waits between the environments of the grid, and keeps the records of promotions true. */
export class PromotionSurvey {
  readonly #counts = new LRUCache<string, number>({ max: 50_000 });
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #queued = new Set<string>();
  #stop: (() => void) | undefined;

  constructor(
    private readonly deps: EditDeps,
    private readonly survey: TargetSurvey,
  ) {}

  start(): void {
    const { catalog } = this.deps;
    this.#stop = catalog.subscribe((event) => {
      const repository = event.type === 'revisions' && catalog.find(event.repository);
      if (repository) this.#enqueue(repository.settings.name, () => noteLandings(this.deps, repository), 1);
    });
  }

  async close(): Promise<void> {
    this.#stop?.();
    this.#queue.clear();
    await this.#queue.onIdle();
  }

  idle(): Promise<void> {
    return this.#queue.onIdle();
  }

  /** For each environment of an application and the one before it, and for each pair that has had a promotion. */
  async into(repository: Repository): Promise<Backlog[]> {
    const { targets } = await this.survey.of(repository, READS_ALL, false);
    const past = await this.deps.promotions.into(repository.settings.name);
    const byPair = groupBy(past, keyOfPair);
    const pairs = new Map([...inferredPairs(targets), ...past].map((ends) => [keyOfPair(ends), ends]));
    const byName = new Map(targets.map((it) => [it.target.name, it.target]));
    // Most commits concern neither end.
    const stateOf = (place: Place): string | undefined => {
      const target = place.repository === repository.settings.name ? byName.get(place.target ?? '') : undefined;
      const siblings = this.deps.catalog.find(place.repository)?.packages.get(place.package);
      const branch = siblings?.findLast(({ stored }) => stored.onBranch)?.stored;
      return target ? homeOf(target).digest() : (branch?.tree ?? branch?.version);
    };
    return [...pairs].map(([pair, { from, to }]) => {
      const own: readonly PastPromotion[] = byPair.get(pair) ?? [];
      const key = digestOf([pair, JSON.stringify([stateOf(from), stateOf(to), own])]);
      if (!this.#counts.has(key))
        this.#enqueue(key, async () => void this.#counts.set(key, await this.#count({ from, to })));
      const open = own.map(({ draft }) => draft && repository.find(draft.id)).find((it) => it?.isPublished === false);
      return { from, to, changes: this.#counts.get(key), draft: open?.id };
    });
  }

  /** None between two that cannot be paired, or of which one is gone. Promoting says why. */
  #count(ends: Ends): Promise<number> {
    return waitingBetween(this.deps, ends).then(
      ({ changes }) => changes.length,
      (error: unknown) => (error instanceof VerandaError ? 0 : Promise.reject(error)),
    );
  }

  #enqueue(key: string, work: () => Promise<void>, priority = 0): void {
    if (this.#queued.has(key)) return;
    this.#queued.add(key);
    const run = (): Promise<void> => {
      // News that comes while it runs needs another run.
      if (priority > 0) this.#queued.delete(key);
      return work().finally(() => priority === 0 && this.#queued.delete(key));
    };
    void this.#queue.add(run, { priority }).catch(logAs(this.deps.log, 'The promotions could not be surveyed'));
  }
}

function inferredPairs(targets: readonly SurveyedTarget[]): Ends[] {
  const distinct = [...groupBy(targets, ({ target }) => environmentKeyOf(target)).values()].flatMap((same) =>
    same.slice(0, 1),
  );
  const ranked = distinct.flatMap((it) => {
    const rank = rankOfEnvironment(it.environment);
    return rank !== undefined && homeOf(it.target) === it.target ? { ...it, rank } : [];
  });
  return [...groupBy(ranked, ({ application, target }) => `${target.kind} ${application}`).values()].flatMap((row) =>
    row.flatMap((to) => {
      const earlier = row.filter(({ rank }) => rank < to.rank).sort((a, b) => b.rank - a.rank);
      const nearest = earlier.filter(({ rank }) => rank === earlier[0]?.rank);
      const from = nearest.find(({ cluster }) => cluster === to.cluster) ?? nearest[0];
      return from ? { from: placeOf(from), to: placeOf(to) } : [];
    }),
  );
}

/** As a promotion names it: a kpt package goes without its target. */
function placeOf({ repository, package: name, target }: SurveyedTarget): Place {
  const folder = repository.packages.get(name)?.find(({ isPlain }) => !isPlain)?.folder;
  const isWhole = target.path === folder && !target.valuesFile;
  return { repository: repository.settings.name, package: name, target: isWhole ? undefined : target.name };
}
