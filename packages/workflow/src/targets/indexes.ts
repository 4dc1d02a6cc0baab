import { isInside, type ValueMap, VerandaError } from '@veranda/krm';
import { loadFiles, type Snapshot } from '@veranda/store';
import { type Builder, type Setting, type Target, TargetIndex } from '@veranda/targets';
import { LRUCache } from 'lru-cache';
import type { Repository } from '../catalog/repository';
import type { Revision } from '../catalog/revision';
import type { SchemaDeps } from '../merging/merge-keys';
import { type BuildSubject, type FetchingDeps, refuseNeighbours } from './build-tools';

/** What finding and building targets takes. Whatever lies outside a repository is read for the reader. */
export interface TargetDeps extends FetchingDeps, SchemaDeps {
  readonly indexes: TargetIndexes;
}

type Known = LRUCache<Snapshot, Map<Repository, Promise<TargetIndex>>>;

/** The targets of recent states of repositories, as they are to someone who may read everything. */
export class TargetIndexes {
  /** What an object declares may depend on other repositories and on clusters, so none is kept for long. */
  readonly #known = new Map<Builder, Known>();

  constructor(readonly clusterSecrets: () => Promise<readonly ValueMap[]>) {}

  of(builder: Builder, repository: Repository, snapshot: Snapshot, setting: Setting): Promise<TargetIndex> {
    if (setting.audience === undefined) return TargetIndex.of(builder, snapshot, setting);
    const recent: Known =
      this.#known.get(builder) ?? new LRUCache({ max: 16, ttl: builder.kustomize.freshMs, ttlAutopurge: true });
    this.#known.set(builder, recent);
    const known = recent.get(snapshot) ?? new Map<Repository, Promise<TargetIndex>>();
    if (!recent.has(snapshot)) recent.set(snapshot, known);
    const index = known.get(repository) ?? TargetIndex.of(builder, snapshot, setting);
    known.set(repository, index);
    index.catch(() => known.delete(repository));
    return index;
  }
}

/** Any state that a revision is compared with is built under its rules, so that the rules make no difference. */
export function indexOf(
  deps: TargetDeps,
  subject: BuildSubject,
  snapshot: Snapshot,
  { refresh = false } = {},
): Promise<TargetIndex> {
  const { builder, setting } = settingOf(deps, subject, refresh);
  return deps.indexes.of(builder, subject.repository, snapshot, setting);
}

/** Of a snapshot that holds one package. It is not kept, or a job's thousand would push out those of the branches. */
export function indexOfPackage(deps: TargetDeps, subject: BuildSubject, snapshot: Snapshot): Promise<TargetIndex> {
  const { builder, setting } = settingOf(deps, subject, false);
  return TargetIndex.of(builder, snapshot, setting);
}

export function settingOf(
  deps: TargetDeps,
  subject: BuildSubject,
  refresh: boolean,
): { builder: Builder; setting: Setting } {
  const { reader, indexes, builders, schemas } = deps;
  const { repository, stored } = subject;
  const { name, url, branch, directory } = repository.settings;
  const { builder, fetching } = builders.toolsFor(deps, subject);
  // An overlay may build on a folder that another team has registered.
  const checkInputs: Setting['checkInputs'] = async (paths, state) => {
    if (stored.isUntrusted) refuseNeighbours(deps, repository, paths);
    const outside = reader.readsAll ? [] : paths.filter((it) => !isInside(it, directory));
    for (const [path, file] of await loadFiles(state, outside))
      await reader.check({ repo: url, directory: path, ref: branch }, new Map([[path, file]]));
  };
  // A list that lacked the connected clusters would pass for a whole one.
  const noClusterSecrets = async (): Promise<ValueMap[]> => {
    if (schemas.isEmpty) return [];
    throw new VerandaError(
      'forbidden',
      'clusters-not-read',
      'Its clusters may be those that a connected cluster lists.',
    );
  };
  const setting = {
    directory,
    urls: [url],
    branches: [branch],
    fetching: { ...fetching, refresh },
    audience: reader.readsAll && !refresh ? name : undefined,
    checkInputs: reader.readsAll && !stored.isUntrusted ? undefined : checkInputs,
    clusterSecrets: stored.isUntrusted ? noClusterSecrets : indexes.clusterSecrets,
  };
  return { builder, setting };
}

export async function indexOfRevision(
  deps: TargetDeps,
  revision: Revision,
  options?: { refresh: boolean },
): Promise<TargetIndex> {
  return indexOf(deps, revision, (await revision.surroundings()).own, options);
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
