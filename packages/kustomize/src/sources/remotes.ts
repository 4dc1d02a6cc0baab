import type { ChartOptions } from '@veranda/helm';
import { fileFromBytes, type PackageFile } from '@veranda/krm';
import { checkRemote, download, type GitAddress, type GitCache, type Memo, memo } from '@veranda/store';
import type { KustomizeSettings } from '../settings';
import { shownAddress } from './spelling';

export interface FetchOptions extends ChartOptions {
  /** Leaves `checkRead` to the files that are read, for a caller that names no folder. */
  readonly passesThrough?: boolean;
  /** The address under which a repository is registered: the spelling that is known to sign in. */
  readonly registeredAs?: (remote: string) => string | undefined;
  /** Reads or refuses a repository in place of git. Undefined leaves it to git. */
  readonly checkoutInstead?: (address: GitAddress, options: FetchOptions) => Promise<Checkout> | undefined;
  /** Refuses a path that the build may not read, whose `file` is undefined if there is none. */
  readonly checkRead?: ((address: GitAddress, file: PackageFile | undefined) => Promise<void>) | undefined;
}

export interface Fetch {
  readonly address: string;
  readonly since: Date;
}

export type Checkout = Awaited<ReturnType<GitCache['checkout']>>;

const KEPT_BYTES = 64 * 2 ** 20;
/** A checkout keeps only the listings of the folders that were read. */
const CHECKOUT_BYTES = 64 * 2 ** 10;

/** All that a build reads from elsewhere. */
export class Remotes {
  readonly underWay = new Set<Fetch>();
  readonly #checkouts: Memo<Checkout>;
  readonly #files: Memo<PackageFile>;

  constructor(
    private readonly git: Pick<GitCache, 'checkout'>,
    private readonly settings: KustomizeSettings,
    private readonly closing: AbortSignal,
  ) {
    const limits = { bytes: KEPT_BYTES, ttl: Math.max(1, Math.round(settings.refreshSeconds * 1000)) };
    this.#checkouts = memo({ ...limits, sizeOf: () => CHECKOUT_BYTES });
    this.#files = memo({ ...limits, sizeOf: ({ content }) => content.length });
  }

  async checkout(
    { remote, directory, ref }: GitAddress,
    { checkoutInstead, ...options }: FetchOptions,
  ): Promise<Checkout> {
    const given = checkoutInstead?.({ remote, directory, ref }, options);
    if (given) return given;
    checkRemote(this.settings, remote);
    const { registeredAs, checkRead, refresh } = options;
    if (!options.passesThrough) await checkRead?.({ remote, directory, ref }, undefined);
    const source = { repo: registeredAs?.(remote) ?? remote, directory, ref: ref ?? undefined };
    const work = (): Promise<Checkout> =>
      this.#reporting(ref ? `${remote} at ${ref}` : remote, options, (onFetch) =>
        this.git.checkout(source, { refresh, onFetch }),
      );
    const checkout = await this.#checkouts(JSON.stringify(source), work, refresh);
    if (!checkRead) return checkout;
    // A base may name any folder of its repository. Those above its own are only passed through.
    const entryAt: Checkout['entryAt'] = async (path) => {
      const entry = await checkout.entryAt(path);
      if (entry !== 'folder') await checkRead({ remote, directory: path, ref }, entry);
      return entry;
    };
    return { ...checkout, entryAt };
  }

  file(address: string, options: FetchOptions): Promise<PackageFile> {
    const work = (): Promise<PackageFile> =>
      this.#reporting(shownAddress(address), options, async (onFetch) => {
        onFetch();
        return fileFromBytes((await download(address, this.settings, this.closing)).bytes);
      });
    return this.#files(address, work, options.refresh);
  }

  async #reporting<T>(address: string, options: FetchOptions, work: (onFetch: () => void) => Promise<T>): Promise<T> {
    const fetch = { address, since: new Date() };
    try {
      return await work(() => {
        if (!this.underWay.has(fetch)) options.onFetch?.(address);
        this.underWay.add(fetch);
      });
    } finally {
      this.underWay.delete(fetch);
    }
  }
}
