import { type Compute, isInside, VerandaError } from '@veranda/krm';
import type { FetchOptions, Kustomize } from '@veranda/kustomize';
import { type GitCredentials, type StoredRevision, sameRemote } from '@veranda/store';
import { Builder } from '@veranda/targets';
import type { ComputeDeps } from '../basics/dependencies';
import type { FetchDeps } from '../catalog/lineage';
import { type Reader, readerOfOne } from '../catalog/reader';
import type { Repository } from '../catalog/repository';

/** Whose files are built: a revision, or one that is yet to be made. */
export interface BuildSubject {
  readonly repository: Repository;
  readonly stored: Pick<StoredRevision, 'isUntrusted'>;
}

export interface FetchingDeps extends Pick<FetchDeps, 'catalog' | 'reader'>, ComputeDeps {
  readonly credentials: GitCredentials;
  readonly builders: Builders;
}

export interface BuildTools {
  readonly builder: Builder;
  readonly fetching: FetchOptions;
}

/** The only way to a builder is to say whose files it is for. That for untrusted files shares no cache with the other. */
export class Builders {
  readonly #trusted: Builder;
  readonly #untrusted: Builder;

  constructor(
    kustomize: Kustomize,
    compute: Compute,
    private readonly controlUrl: string,
  ) {
    this.#trusted = new Builder(kustomize, compute);
    this.#untrusted = new Builder(kustomize.forUntrusted(), compute);
  }

  get isBusy(): boolean {
    return this.#trusted.outputs.busy + this.#untrusted.outputs.busy > 0;
  }

  /** Refuses a repository that the settings do not allow. */
  checkRemote(remote: string): void {
    this.#trusted.kustomize.checkRemote(remote);
  }

  toolsFor(deps: FetchingDeps, { repository, stored }: BuildSubject): BuildTools {
    const { catalog, credentials, reader, compute } = deps;
    const { name, url } = repository.settings;
    // One that is registered is read under its registered address, which is known to sign in.
    const registeredAs = (remote: string): string | undefined => catalog.repositoriesAt(remote)[0]?.settings.url;
    if (!stored.isUntrusted) {
      const chartCredential: FetchOptions['chartCredential'] = (chart) => credentials.forChart(name, chart);
      const checkRead = reader.readsAll ? undefined : checkReadFor(reader);
      return { builder: this.#trusted, fetching: { registeredAs, chartCredential, checkRead } };
    }

    // Other repositories may have a folder or a branch at the same address.
    const ownReader = readerOfOne(catalog, compute, name, this.controlUrl);
    const checkRead = checkReadFor({
      async check(source, copied): Promise<void> {
        await ownReader.check(source).catch((error: unknown) => {
          throw error instanceof VerandaError && error.kind === 'forbidden' ? ofAnotherRepository('It') : error;
        });
        await reader.check(source, copied);
      },
    });
    const checkoutInstead: FetchOptions['checkoutInstead'] = (address, options) => {
      const { remote } = address;
      if (sameRemote(remote, url)) return this.#trusted.kustomize.checkout({ ...address, remote: url }, options);
      if (registeredAs(remote) !== undefined || sameRemote(remote, this.controlUrl)) throw ofAnotherRepository(remote);
      return undefined;
    };
    return { builder: this.#untrusted, fetching: { registeredAs, checkRead, checkoutInstead } };
  }
}

/** Refuses a file that lies outside a repository's directory, in one that is registered beside it. */
export function refuseNeighbours({ catalog }: FetchingDeps, { settings }: Repository, paths: readonly string[]): void {
  const others = catalog.repositoriesAt(settings.url).filter((it) => it.settings.branch === settings.branch);
  const foreign = paths.find(
    (path) => !isInside(path, settings.directory) && others.some((it) => isInside(path, it.settings.directory)),
  );
  if (foreign !== undefined) throw ofAnotherRepository(foreign);
}

function checkReadFor(reader: Pick<Reader, 'check'>): FetchOptions['checkRead'] {
  return ({ remote, directory, ref }, file) =>
    reader.check({ repo: remote, directory, ref: ref ?? undefined }, file && new Map([[directory, file]]));
}

function ofAnotherRepository(subject: string): VerandaError {
  return new VerandaError('forbidden', 'other-repository', `${subject} belongs to another repository.`);
}
