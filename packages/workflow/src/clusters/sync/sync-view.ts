import { append, foldersAbove, foldersOverlap, groupBy, identityOf, once, stringifyYaml, textOf } from '@veranda/krm';
import type { Snapshot } from '@veranda/store';
import type { Target } from '@veranda/targets';
import type { Cluster } from '../cluster';
import { type Delivery, nameOf } from '../tools/delivery';
import { mayDefine, objectsReadBy, waitsFor } from './dependents';
import type { differenceOf, ReadFiles } from './read-files';
import { type SyncStatus, syncStatusOf } from './sync-status';

export interface SeenDelivery extends Omit<Delivery, keyof SyncStatus>, SyncStatus {
  readonly cluster: string;
  readonly checkedAt: Date;
  /** Why it may be out of date. */
  readonly error: string | undefined;
  /** Whether it has the branch's files, and only looks at them again, as Flux does after any commit. */
  readonly isRechecking: boolean;
}

export interface Compared {
  readonly cluster: Cluster;
  readonly delivery: Delivery;
  readonly isPinned: boolean;
  /** What it would read on the branch, or why that is not known. */
  readonly onBranch: ReadFiles | string;
  /** By each commit that it names and that can be read. */
  readonly differences: ReadonlyMap<string, ReturnType<typeof differenceOf>>;
  /** For its remote bases that follow a branch, or cannot be read. */
  readonly doubts?: readonly Doubt[];
}

export interface Doubt {
  readonly reason: string;
  readonly concerns: (folder: string | undefined) => boolean;
  /** The files that the base reads from this very repository. */
  readonly paths: readonly string[];
}

/** The deliveries of one repository, compared with one state of its branch. Paths count from the git root. */
export class SyncView {
  readonly #byPackage = once(() => this.#indexBy(({ onBranch }) => readOf(onBranch)?.packages.keys()));
  readonly #byFile = once(() => this.#indexBy(({ onBranch }) => readOf(onBranch)?.files.keys()));
  readonly #byBaseFile = once(() => this.#indexBy(({ doubts }) => doubts?.flatMap(({ paths }) => paths)));
  readonly #byObject = once(() =>
    this.#indexBy(({ cluster, delivery }) => objectsReadBy(delivery).map((it) => `${cluster.connection.name} ${it}`)),
  );
  readonly #byFolder = once(() => groupBy(this.compared, ({ delivery }) => delivery.path));

  constructor(private readonly compared: readonly Compared[]) {}

  all(): SeenDelivery[] {
    return this.compared.map((it) => seen(it, undefined));
  }

  ofPackage(folder: string): SeenDelivery[] {
    // One that seems to deliver it, and does not, is worth showing only if no other does.
    const found =
      this.#byPackage().get(folder) ?? this.compared.filter(({ delivery }) => foldersOverlap(delivery.path, folder));
    return found.map((it) => seen(it, folder));
  }

  /** Those that read its outermost file. The releases of one chart all read that, and differ in what they name. */
  ofTarget({ kind, path, inputs: [outermost = ''], valuesFile, declaration }: Target): SeenDelivery[] {
    if (kind === 'kpt') return this.ofPackage(path);
    const name = declaration && identityOf(declaration.object).name;
    const isIts = ({ delivery: { object, use } }: Compared): boolean =>
      name
        ? object.endsWith(`/${name}`)
        : !valuesFile || ('spec' in use && stringifyYaml(use.spec).includes(valuesFile));
    return (this.#byFile().get(outermost) ?? []).filter(isIts).map((it) => seen(it, undefined));
  }

  /** Those that a change reaches. Where it is not known what one reads, or the file is gone, its folder tells. */
  async reachedBy(paths: readonly string[], branch: Snapshot): Promise<SeenDelivery[]> {
    const around = (path: string): Compared[] =>
      [...new Set(['', ...foldersAbove(path)])]
        .flatMap((folder) => this.#byFolder().get(folder) ?? [])
        .filter(({ onBranch }) => !branch.has(path) || typeof onBranch === 'string');
    const found = new Map<Compared, string | undefined>();
    for (const path of paths) {
      const readers = [...(this.#byFile().get(path) ?? []), ...(this.#byBaseFile().get(path) ?? []), ...around(path)];
      const text = once(async () => textOf(await branch.get(path)?.load()) ?? '');
      for (const reader of readers) found.set(reader, found.get(reader));
      for (const { cluster, delivery: provider } of readers) {
        for (const stub of provider.inventory) {
          const dependents = this.#byObject().get(`${cluster.connection.name} ${nameOf(stub)}`);
          if (!dependents || !mayDefine(path, await text(), stub)) continue;
          for (const it of dependents) found.set(it, found.get(it) ?? doubtOf(it.delivery, provider, nameOf(stub)));
        }
      }
    }
    return [...found].map(([it, doubt]) => seen(it, undefined, doubt));
  }

  #indexBy(keysOf: (compared: Compared) => Iterable<string> | undefined): Map<string, Compared[]> {
    const index = new Map<string, Compared[]>();
    for (const compared of this.compared) for (const key of keysOf(compared) ?? []) append(index, key, compared);
    return index;
  }
}

function readOf(onBranch: Compared['onBranch']): ReadFiles | undefined {
  return typeof onBranch === 'string' ? undefined : onBranch;
}

/** A change to its own object shows in its generation. Nothing shows which values it has read. */
function doubtOf(dependent: Delivery, provider: Delivery, object: string): string | undefined {
  if (object === dependent.object) return undefined;
  if (!waitsFor(dependent, provider))
    return `Flux does not say whether it has read the new values of ${object}. Add ${provider.object} to its \`dependsOn\`.`;
  return dependent.commit === provider.commit ? undefined : `It has yet to read the new values of ${object}.`;
}

function seen(
  { cluster, delivery, isPinned, onBranch, differences, doubts = [] }: Compared,
  folder: string | undefined,
  doubt = doubts.find(({ concerns }) => concerns(folder))?.reason,
): SeenDelivery {
  const isRead = typeof onBranch !== 'string';
  const obstacle = isRead ? whyUncovered(delivery, onBranch, folder) : onBranch;
  const differsAt = (commit: string): boolean | undefined => (obstacle ? undefined : differences.get(commit)?.(folder));
  return {
    ...delivery,
    ...syncStatusOf(delivery, { isPinned, obstacle, isAside: isRead && obstacle !== undefined, doubt, differsAt }),
    isRechecking: delivery.isRepeating === true && !doubt && !delivery.failure && differsAt(delivery.commit) === false,
    cluster: cluster.connection.name,
    checkedAt: cluster.checkedAt ?? new Date(),
    error: cluster.deliveries.errorOf(delivery),
  };
}

function whyUncovered(
  { use }: Delivery,
  { files, packages }: ReadFiles,
  folder: string | undefined,
): string | undefined {
  if (folder === undefined ? files.size > 0 : packages.has(folder)) return undefined;
  const hint =
    use.by === 'argo-cd' ? ' In a plain folder, Argo CD reads subfolders only with `directory.recurse`.' : '';
  return `It deploys nothing from ${folder === undefined ? 'the branch' : 'this package'}.${hint}`;
}
