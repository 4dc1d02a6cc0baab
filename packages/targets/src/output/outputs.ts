import { randomUUID } from 'node:crypto';
import { type Compute, VerandaError } from '@veranda/krm';
import { MIB } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { isIncomplete, type Made, type TargetOutput } from './output';
import { withVaryingMarked } from './varying';

const KEPT_BYTES = 128 * MIB;
const UNTRUSTED_RULE = 'A change from a fork is built with only its own repository and what is public on listed hosts.';

/** The outputs of targets, by the digest of their inputs. */
export class Outputs {
  readonly #known: LRUCache<string, TargetOutput>;
  readonly #underWay = new Map<string, Promise<TargetOutput>>();

  /** What was fetched, or could not be, is believed for `freshMs`. */
  constructor(
    private readonly compute: Compute,
    private readonly freshMs: number,
    private readonly isUntrusted = false,
  ) {
    const chartsOf = ({ releases }: TargetOutput): number =>
      releases.flatMap(({ chart }) => [...chart.files.values()]).reduce((sum, { content }) => sum + content.length, 0);
    this.#known = new LRUCache({
      maxSize: KEPT_BYTES,
      sizeCalculation: (output) => 500 + 2 * (output.text?.length ?? 0) + chartsOf(output),
    });
  }

  /** How many builds are waited for. */
  get busy(): number {
    return this.#underWay.size;
  }

  forget(digest: string): void {
    for (const key of [...this.#known.keys()]) if (key.startsWith(digest)) this.#known.delete(key);
  }

  of(digest: string, audience: string | undefined, make: () => Promise<Made>): Promise<TargetOutput> {
    const own = audience === undefined ? undefined : `${digest} ${audience}`;
    const known = this.#known.get(digest) ?? (own && (this.#known.get(own) ?? this.#underWay.get(own)));
    if (known) return Promise.resolve(known);
    const key = own ?? randomUUID();
    const work = this.#make(make)
      .then((output) => {
        if (!output.isRemote) this.#known.set(digest, output);
        else if (own) this.#known.set(own, output, { ttl: this.freshMs });
        return output;
      })
      .finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, work);
    return work;
  }

  async #make(make: () => Promise<Made>): Promise<TargetOutput> {
    try {
      const { text, again, remotes = [], releases = [], gaps = [], isRemote = false } = await make();
      return {
        status: gaps.length > 0 ? 'incomplete' : 'built',
        reason: [...new Set(gaps)].join(' ') || undefined,
        text: again === undefined ? text : await this.compute(withVaryingMarked, text, again),
        manifests: text,
        remotes,
        releases,
        isRemote: isRemote || remotes.length > 0 || releases.some(({ chart }) => chart.isRemote),
      };
    } catch (error) {
      if (!(error instanceof VerandaError)) throw error;
      // A failure does not tell what was fetched on the way, and its words may quote that.
      const status = isIncomplete(error) ? 'incomplete' : 'failed';
      const isWithheld = this.isUntrusted && (error.kind === 'forbidden' || error.code === 'download-failed');
      return {
        status,
        ...(isWithheld && { isWithheld }),
        reason: isWithheld ? `${error.message} ${UNTRUSTED_RULE}` : error.message,
        text: undefined,
        manifests: undefined,
        remotes: [],
        releases: [],
        isRemote: true,
      };
    }
  }
}
