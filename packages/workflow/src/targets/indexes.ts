import { isInside, type ValueMap, VerandaError } from '@veranda/krm';
import { loadFiles, type Snapshot } from '@veranda/store';
import { type Builder, type Setting, type Target, TargetIndex } from '@veranda/targets';
import { LRUCache } from 'lru-cache';
import type { ComputeDeps } from '../basics/dependencies';
import { type FetchingDeps, fetchOptions } from '../catalog/fetch-options';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';

/** What finding and building targets takes. Whatever lies outside a repository is read for the reader. */
export interface TargetDeps extends FetchingDeps, ComputeDeps {
  readonly builder: Builder;
  readonly indexes: TargetIndexes;
}

/** The targets of recent states of repositories, as they are to someone who may read everything. */
export class TargetIndexes {
  /** By snapshot. What an object declares may depend on other repositories and on clusters, so none is kept for long. */
  readonly #known: LRUCache<Snapshot, Map<Repository, Promise<TargetIndex>>>;

  constructor(
    private readonly builder: Builder,
    readonly clusterSecrets: () => Promise<readonly ValueMap[]>,
  ) {
    this.#known = new LRUCache({ max: 16, ttl: builder.kustomize.freshMs, ttlAutopurge: true });
  }

  of(repository: Repository, snapshot: Snapshot, setting: Setting): Promise<TargetIndex> {
    if (setting.audience === undefined) return TargetIndex.of(this.builder, snapshot, setting);
    const known = this.#known.get(snapshot) ?? new Map<Repository, Promise<TargetIndex>>();
    if (!this.#known.has(snapshot)) this.#known.set(snapshot, known);
    const index = known.get(repository) ?? TargetIndex.of(this.builder, snapshot, setting);
    known.set(repository, index);
    index.catch(() => known.delete(repository));
    return index;
  }
}

export function indexOf(
  deps: TargetDeps,
  repository: Repository,
  snapshot: Snapshot,
  { refresh = false } = {},
): Promise<TargetIndex> {
  const { reader, indexes } = deps;
  const { name, url, branch, directory } = repository.settings;
  // An overlay may build on a folder that another team has registered.
  const checkInputs: Setting['checkInputs'] = async (paths, state) => {
    for (const [path, file] of await loadFiles(
      state,
      paths.filter((it) => !isInside(it, directory)),
    ))
      await reader.check({ repo: url, directory: path, ref: branch }, new Map([[path, file]]));
  };
  return indexes.of(repository, snapshot, {
    directory,
    urls: [url],
    branches: [branch],
    fetching: { ...fetchOptions(deps, name), refresh },
    audience: reader.readsAll && !refresh ? name : undefined,
    checkInputs: reader.readsAll ? undefined : checkInputs,
    clusterSecrets: indexes.clusterSecrets,
  });
}

export async function indexOfRevision(
  deps: TargetDeps,
  revision: Revision,
  options?: { refresh: boolean },
): Promise<TargetIndex> {
  return indexOf(deps, revision.repository, (await revision.surroundings()).own, options);
}

export function targetNamed(targets: readonly Target[], name: string, { label }: Revision): Target {
  const target = targets.find((it) => it.name === name);
  if (target) return target;
  throw new VerandaError(
    'not-found',
    'no-such-target',
    `${label} has no target "${name}". It may have been moved or removed.`,
  );
}
