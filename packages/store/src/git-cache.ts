import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import type { Files } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import { withoutFinalSlashes } from './address/parse-address';
import { remoteKey } from './address/remote-key';
import type { Clock } from './clock';
import { type ControlRepository, openControlRepository } from './control-repository';
import type { ApiAccess } from './credentials/api-access';
import type { GitCredential } from './credentials/git-credentials';
import { OwnAccess } from './credentials/own-access';
import { anonymously } from './git/anonymous';
import { CatFilePool } from './git/cat-file-pool';
import { Clone, type GitServices } from './git/clone';
import { Mirror } from './git/mirror';
import { filesInUse } from './git/read-files';
import { type GitOptions, GitRunner } from './git/runner';
import { snapshotCaches } from './git/snapshots';
import { GitStore } from './git-store/git-store';
import type { GitRepository } from './git-store/layout';
import { RegisteredBranches } from './git-store/registered-branches';
import { MIB } from './limits';
import type { GitLock, PackageStore } from './package-store';
import type { SigningSettings } from './signing/settings';
import { Signer } from './signing/signer';
import type { Checkout, CheckoutOptions } from './upstream/checkout';
import type { PackageSource } from './upstream/locate';
import { type FetchedPackage, type LastChange, type ListedVersion, Upstreams } from './upstream/upstreams';

export interface GitCacheOptions extends GitOptions {
  /** Repositories in it are Veranda's own storage, which it reaches even if GIT_ALLOW_PROTOCOL leaves out `file`. */
  readonly ownFolder?: string;
  /** A checkout whose files follow what is published to its branch. Git refuses the push while they have changes. */
  readonly workTree?: string | undefined;
  /** Names the running code. With it, lists are saved beside the clones, for the next start of the same build. */
  readonly build?: string | undefined;
  /** By default, commits are not signed. */
  readonly signing?: SigningSettings;
  /** Dates the commits. */
  readonly clock?: Clock;
  /** Throws if a remote may not be read as an upstream or a base. Anyone who can edit a package can name one. */
  readonly checkUpstream?: (url: string) => void;
  /** The registered address and credential to read an upstream or a base with. A package's own spelling never gets one. */
  readonly registeredAs?: (url: string) => { url: string; credential: GitCredential | undefined } | undefined;
}

/** Bare clones under one folder, one for each remote and credential. The folder may be deleted at any time. */
export class GitCache {
  readonly #folder: string;
  readonly #services: GitServices;
  readonly #mirrors = new Map<string, Mirror>();
  readonly #branches = new Map<string, RegisteredBranches>();
  readonly #upstreams: Upstreams;
  readonly #ownAccess: OwnAccess;
  readonly #options: GitOptions;
  #anonymous: GitCache | undefined;

  constructor(folder: string, options: GitCacheOptions = {}) {
    const runner = new GitRunner(options);
    this.#folder = resolve(folder);
    this.#ownAccess = new OwnAccess(runner);
    this.#options = options;
    this.#upstreams = new Upstreams((url) => {
      const registered = options.registeredAs?.(url);
      return this.#mirrorOf(registered?.url ?? url, registered?.credential);
    }, options.checkUpstream);
    this.#services = {
      runner,
      ownFolder: options.ownFolder,
      workTree: options.workTree,
      build: options.build,
      readers: new CatFilePool(runner, options.idleReaders),
      filesByTree: new LRUCache({ maxSize: 64 * MIB, sizeCalculation: weightOf }),
      filesInUse: filesInUse(),
      snapshots: snapshotCaches(),
      clock: options.clock ?? Date,
      signer: new Signer(runner, options.signing ?? false),
    };
  }

  /** Nothing is checked or fetched until the store is used. */
  openStore(repository: GitRepository, credential?: GitCredential): PackageStore {
    const key = remoteKey(repository.url);
    const branches = this.#branches.get(key) ?? new RegisteredBranches();
    this.#branches.set(key, branches);
    return new GitStore(this.#mirrorOf(repository.url, credential), repository, branches);
  }

  openControl(
    { url, branch }: { readonly url: string; readonly branch: string },
    credential?: GitCredential,
  ): ControlRepository {
    return openControlRepository(this.#mirrorOf(url, credential), branch);
  }

  /** The remote's HEAD, so that a clone of it checks out what is published. */
  async defaultBranch(url: string, credential?: GitCredential): Promise<string> {
    const mirror = this.#mirrorOf(url, credential);
    const refs = await mirror.sync();
    return refs.size > 0 ? mirror.defaultBranch(refs) : mirror.exclusive(() => mirror.clone.unbornHead());
  }

  /** The token for the API of a remote's host: the credential's, or else the user's own. Cheap enough for each request. */
  apiAccess(url: string, credential?: GitCredential): Promise<ApiAccess | undefined> {
    return credential ? credential.apiAccessTo(url) : this.#ownAccess.to(url);
  }

  /** Whether there is a key to sign commits with. It is not tried. */
  async signs(): Promise<boolean> {
    return (await this.#services.signer.key()) !== undefined;
  }

  /** The files of any folder. `commit` wins over `ref`, and needs no network once it is cached. */
  fetchPackage(source: PackageSource): Promise<FetchedPackage> {
    return this.#upstreams.fetchPackage(source);
  }

  /** A whole repository at a ref. A commit or a tag that is cached needs no network. */
  checkout(source: PackageSource, options?: CheckoutOptions): Promise<Checkout> {
    if (!options?.isAnonymous) return this.#upstreams.checkout(source, options);
    const folder = join(this.#folder, 'anonymous');
    this.#anonymous ??= new GitCache(folder, anonymously(this.#options, folder));
    return this.#anonymous.#upstreams.checkout(source, options);
  }

  /** A folder's tags from the newest commit, and then its branches, each with how it stands to `commit`. */
  listVersions(source: PackageSource): Promise<ListedVersion[]> {
    return this.#upstreams.listVersions(source);
  }

  /** Who last changed a file of the package that a lock names. Undefined if it never had that file. */
  lastChange(lock: GitLock, file: string): Promise<LastChange | undefined> {
    return this.#upstreams.lastChange(lock, file);
  }

  /** Ends every git process, including those at work. */
  async close(): Promise<void> {
    await Promise.all([this.#services.runner.close(), this.#anonymous?.close()]);
  }

  #mirrorOf(address: string, credential: GitCredential | undefined): Mirror {
    const url = withoutFinalSlashes(address);
    const key = JSON.stringify([url, credential?.name]);
    let mirror = this.#mirrors.get(key);
    if (!mirror) {
      const name = createHash('sha256').update(key).digest('hex').slice(0, 24);
      mirror = new Mirror(new Clone(this.#services, join(this.#folder, `${name}.git`), url, credential));
      this.#mirrors.set(key, mirror);
    }
    return mirror;
  }
}

function weightOf(files: Files): number {
  const overhead = 128;
  return [...files].reduce((sum, [path, { content }]) => sum + path.length + content.length + overhead, overhead);
}
