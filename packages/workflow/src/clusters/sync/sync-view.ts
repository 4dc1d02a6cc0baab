import { append, foldersAbove, foldersOverlap, groupBy, identityOf, once, stringifyYaml } from '@veranda/krm';
import type { Target } from '@veranda/targets';
import type { Cluster } from '../cluster';
import type { Delivery } from '../tools/delivery';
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
}

/** The deliveries of one repository, compared with one state of its branch. Paths count from the git root. */
export class SyncView {
  readonly #byPackage = once(() => this.#indexBy(({ packages }) => packages.keys()));
  readonly #byFile = once(() => this.#indexBy(({ files }) => files.keys()));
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
  reachedBy(paths: readonly string[], isGone: (path: string) => boolean): SeenDelivery[] {
    const around = (path: string): Compared[] =>
      [...new Set(['', ...foldersAbove(path)])]
        .flatMap((folder) => this.#byFolder().get(folder) ?? [])
        .filter(({ onBranch }) => isGone(path) || typeof onBranch === 'string');
    const found = paths.flatMap((path) => [...(this.#byFile().get(path) ?? []), ...around(path)]);
    return [...new Set(found)].map((it) => seen(it, undefined));
  }

  #indexBy(keysOf: (read: ReadFiles) => Iterable<string>): Map<string, Compared[]> {
    const index = new Map<string, Compared[]>();
    for (const compared of this.compared)
      for (const key of typeof compared.onBranch === 'string' ? [] : keysOf(compared.onBranch))
        append(index, key, compared);
    return index;
  }
}

function seen(
  { cluster, delivery, isPinned, onBranch, differences }: Compared,
  folder: string | undefined,
): SeenDelivery {
  const isRead = typeof onBranch !== 'string';
  const obstacle = isRead ? whyUncovered(delivery, onBranch, folder) : onBranch;
  const differsAt = (commit: string): boolean | undefined => (obstacle ? undefined : differences.get(commit)?.(folder));
  return {
    ...delivery,
    ...syncStatusOf(delivery, { isPinned, obstacle, isAside: isRead && obstacle !== undefined, differsAt }),
    isRechecking: delivery.isRepeating === true && !delivery.failure && differsAt(delivery.commit) === false,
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
