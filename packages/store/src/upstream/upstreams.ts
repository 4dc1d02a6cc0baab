import { type Files, hasCode, joinPaths } from '@veranda/krm';
import { parseDirectory, parseRemote } from '../address/parse-address';
import { reasonOf } from '../git/messages';
import type { Mirror } from '../git/mirror';
import type { Actor, GitLock } from '../package-store';
import { type Checkout, type CheckoutOptions, checkOut } from './checkout';
import { isCached, locate, type PackageSource } from './locate';
import { type Standing, type UpstreamVersion, Versions } from './versions';

export interface FetchedPackage {
  readonly files: Files;
  readonly lock: GitLock;
}

export interface ListedVersion extends UpstreamVersion {
  readonly standing: Standing | undefined;
}

export interface LastChange {
  readonly actor: Actor;
  readonly at: string;
  readonly message: string;
}

/** Hosts that hide private repositories ask for credentials where there is none, and some redirect to `.git`. */
const MAY_BE_MISSPELT = ['repository-not-found', 'missing-credentials', 'bad-credentials', 'redirected'];

/** Reads folders of any remote, registered or not. */
export class Upstreams {
  /** `check` throws if a remote may not be read. */
  constructor(
    private readonly mirrorOf: (url: string) => Mirror,
    private readonly check?: (url: string) => void,
  ) {}

  checkout(source: PackageSource, options: CheckoutOptions = {}): Promise<Checkout> {
    return this.#reading(source, (mirror) => checkOut(mirror, source, options));
  }

  fetchPackage(source: PackageSource): Promise<FetchedPackage> {
    return this.#reading(source, async (mirror) => {
      const { ref, commit, path, tree } = await locate(mirror, source);
      return { files: await mirror.clone.files(tree), lock: { repo: source.repo, directory: `/${path}`, ref, commit } };
    });
  }

  listVersions(source: PackageSource): Promise<ListedVersion[]> {
    return this.#reading({ ...source, commit: undefined }, async (mirror) => {
      await mirror.sync();
      const versions = new Versions(mirror);
      const all = (await Promise.all([versions.tags(source), versions.branches(source)])).flat();
      // No ref may name the locked commit any more. If the remote has lost it too, nothing is known of its age.
      const locked = source.commit ? await locate(mirror, source).catch(() => undefined) : undefined;
      const commits = all.map(({ commit }) => commit);
      const standings = locked && (await versions.standings({ ...locked, directory: locked.path }, commits));
      return all.map((version, at) => ({ ...version, standing: standings?.[at] }));
    });
  }

  lastChange(lock: GitLock, file: string): Promise<LastChange | undefined> {
    return this.#reading(lock, async (mirror) => {
      const { commit, path } = await locate(mirror, lock);
      const [id] = await mirror.clone.revList(
        '--max-count=1',
        commit,
        '--',
        joinPaths(path, parseDirectory(file)) || '.',
      );
      if (id === undefined) return undefined;
      const { author, at, message } = await mirror.clone.objects.commit(id);
      return { actor: author, at, message: reasonOf(message) || (message.split('\n')[0] ?? '') };
    });
  }

  /** kpt drops `.git` from the address in a lock and Porch adds it, so either spelling may be the real one. */
  async #reading<T>({ repo, commit }: PackageSource, work: (mirror: Mirror) => Promise<T>): Promise<T> {
    const url = parseRemote(repo);
    this.check?.(url);
    const written = this.mirrorOf(url);
    const other = this.mirrorOf(url.endsWith('.git') ? url.slice(0, -'.git'.length) : `${url}.git`);
    const read = (mirror: Mirror): Promise<T> => mirror.read(() => work(mirror));
    const mayBeMisspelt = (error: unknown): boolean => MAY_BE_MISSPELT.some((code) => hasCode(error, code));

    if (commit && !(await isCached(written, commit)) && (await isCached(other, commit))) return read(other);
    return read(written).catch((error: unknown) => {
      if (!mayBeMisspelt(error)) throw error;
      return read(other).catch((next: unknown) => Promise.reject(mayBeMisspelt(next) ? error : next));
    });
  }
}
