import { type Compute, type Files, VerandaError } from '@veranda/krm';
import {
  checkHost,
  digestOf,
  download,
  type FetchRules,
  type GitCredential,
  type Memo,
  MIB,
  memo,
  type WebRequest,
} from '@veranda/store';
import type { ChartAddress } from '../chart';
import { isExactVersion } from '../versions';
import { type ChartCache, sha256 } from './chart-cache';
import { offerInRegistry, registryUrl } from './registry';
import { entriesInIndex, type IndexEntry, offerInRepository } from './repository';
import { aboutChart, authorizationOf, badDigest, type Get } from './source';

export interface ChartOptions {
  /** The credential for a chart's web address, if there is one. */
  readonly chartCredential?: ((url: string) => GitCredential | undefined) | undefined;
  /** Asks each host again, even about tags and exact versions. */
  readonly refresh?: boolean | undefined;
  /** Told of each fetch as it begins. It may refuse it by throwing. */
  readonly onFetch?: ((address: string) => void) | undefined;
}

const KEPT_BYTES = 64 * MIB;
/** The index of a large public repository is over the limit for one file. */
const INDEX_MEGABYTES = 128;

/** Fetches the archives of charts. */
export class ChartFetcher {
  readonly #charts: Memo<Files>;
  readonly #indexes: Memo<{ text: string }>;

  constructor(
    private readonly rules: FetchRules,
    private readonly cache: ChartCache,
    private readonly compute: Compute,
    private readonly closing: AbortSignal,
  ) {
    const limits = { bytes: KEPT_BYTES, ttl: Math.max(1, Math.round(rules.refreshSeconds * 1000)) };
    this.#charts = memo({
      ...limits,
      sizeOf: (files) => [...files.values()].reduce((sum, { content }) => sum + content.length, 0),
    });
    this.#indexes = memo({ ...limits, sizeOf: ({ text }) => text.length });
  }

  async fetch(address: ChartAddress, options: ChartOptions): Promise<Files> {
    const url = urlOfChart(address);
    checkHost(this.rules, url.hostname);
    const credential = options.chartCredential?.(url.href);
    // What one credential fetched is not shown without it.
    const key = digestOf([url.href, address.name, address.digest ?? address.version ?? '', credential?.name ?? '']);
    const pin = address.digest || isExactVersion(address.version) ? key : undefined;
    const work = async (): Promise<Files> => {
      const cached = pin && !options.refresh ? await this.cache.pinned(pin) : undefined;
      if (cached) return unpackChart(cached);
      options.onFetch?.(`${address.name} ${address.version ?? ''} from ${address.repo}`.replace('  ', ' '));
      const bytes = await this.#download(address, url, credential, options.refresh).catch((error: unknown) => {
        throw aboutChart(address, error);
      });
      if (pin) await this.cache.save(bytes, pin);
      return unpackChart(bytes);
    };
    return this.#charts(key, work, options.refresh);
  }

  async #download(
    address: ChartAddress,
    url: URL,
    credential: GitCredential | undefined,
    refresh = false,
  ): Promise<Buffer> {
    const secrets = (await credential?.secretsFor(url.href)) ?? {};
    const login = authorizationOf(secrets);
    const ask = (to: string, headers: WebRequest['headers'], rules = this.rules): ReturnType<Get> =>
      download(to, rules, this.closing, { headers, ca: new URL(to).host === url.host ? secrets.ca : undefined });
    // An index may name any address, and the login is only for those under the credential's own.
    const signedIn = async (to: string, rules?: FetchRules): ReturnType<Get> => {
      const isCovered = await credential?.secretsFor(to).then(
        () => true,
        () => false,
      );
      return ask(to, isCovered && login ? { Authorization: login } : {}, rules);
    };
    const entriesAt = async (index: string): Promise<IndexEntry[] | undefined> => {
      const rules = { ...this.rules, maxFileMegabytes: INDEX_MEGABYTES };
      const read = async (): Promise<{ text: string }> => ({
        text: new TextDecoder().decode((await signedIn(index, rules)).bytes),
      });
      const { text } = await this.#indexes(`${credential?.name} ${index}`, read, refresh);
      return this.compute(entriesInIndex, text, address.name);
    };
    const { digest, archive } = address.repo.startsWith('oci://')
      ? await offerInRegistry(address, ask, login)
      : await offerInRepository(address, (to) => signedIn(to), entriesAt);
    // An index could claim the digest of another team's chart, so only bytes that this host has sent before count.
    const pin = digest && digestOf([url.href, 'archive', digest, credential?.name ?? '']);
    const known = pin ? await this.cache.pinned(pin) : undefined;
    if (known) return known;
    const bytes = await archive();
    if (digest !== undefined && sha256(bytes) !== digest) throw badDigest(address);
    if (pin) await this.cache.save(bytes, pin);
    return bytes;
  }
}

function urlOfChart(address: ChartAddress): URL {
  if (address.repo.startsWith('oci://')) return registryUrl(address);
  if (/^https?:\/\//i.test(address.repo) && URL.canParse(address.repo)) return new URL(address.repo);
  const message = `The chart ${address.name} comes from "${address.repo}", which only a configured Helm knows. Write its https:// or oci:// address.`;
  throw new VerandaError('unreachable', 'unknown-chart-source', message);
}

/** The module is slow to load, and most builds have no archive. */
export async function unpackChart(bytes: Uint8Array): Promise<Files> {
  const { unpackArchive } = await import('@veranda/store/archive');
  return unpackArchive(Buffer.from(bytes));
}
