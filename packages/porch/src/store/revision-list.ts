import { isDeepStrictEqual } from 'node:util';
import { baseNameOf } from '@veranda/krm';
import { KeptList, type KubeClient, listOf, type Reading, type WatchEvent } from '@veranda/store';
import type { PorchRepository } from './entries';
import { type PackageRevision, packageRevision } from './objects';
import { explainRead } from './refusals';

/** Where Porch serves a namespace's revisions, and how long a read that opens a repository may take. */
export interface RevisionSource {
  readonly client: KubeClient;
  readonly path: string;
  readonly timeoutMs: number;
}

/** Beyond this, one list of the repository is cheaper than one of each package. */
const MOST_LISTED_SINGLY = 5;
const MOST_ASKED_FOR = 10;

/**
 * The revisions of one Repository. Each has its own list, so that one which Porch cannot read holds up no other.
 *
 * Porch's versions cannot be ordered, its watches replay, and the branch's revision gets no event of its own. An event
 * therefore only says which package to list again.
 */
export class RevisionList extends KeptList<PackageRevision> {
  #isAllDue = true;
  readonly #due = new Set<string>();
  /** By name, the last event since the last read. */
  readonly #heard = new Map<string, WatchEvent<PackageRevision>>();
  /** Packages whose list disagreed with their event. After fetching git, Porch tells first and stores later. */
  readonly #doubted = new Set<string>();

  constructor(
    private readonly source: RevisionSource,
    readonly repository: PorchRepository,
  ) {
    super();
  }

  /** Reads all of them again, or those of one package. */
  relist(packageName?: string): Promise<void> {
    return this.read(() => this.#fetch(packageName ? [packageName] : undefined));
  }

  /** Returns whether `catchUp` is needed. */
  hear(event: WatchEvent<PackageRevision>): boolean {
    const { metadata, spec } = event.object;
    // A list during an approval may have had the revision, and not yet the branch's.
    if (event.type === 'MODIFIED' && spec.lifecycle === 'Published') this.#due.add(spec.packageName);
    else if (this.#agreesWith(event)) return false;
    this.#heard.set(metadata.name, event);
    return true;
  }

  /** For when events may have been missed. */
  doubtAll(): void {
    this.#isAllDue = true;
  }

  /** For when Porch has just answered a probe. Returns whether `catchUp` is needed. */
  confirm(): boolean {
    if (this.seenAt && !this.failure) this.seenAt = new Date();
    for (const name of this.#doubted) this.#due.add(name);
    this.#doubted.clear();
    return this.failure !== undefined || this.#due.size > 0;
  }

  async catchUp(): Promise<void> {
    let events: WatchEvent<PackageRevision>[] = [];
    const disputed = (): string[] =>
      events.filter((event) => !this.#agreesWith(event)).map(({ object }) => object.spec.packageName);
    await this.read(() => {
      events = [...this.#heard.values()];
      const packages = this.#isAllDue ? undefined : [...new Set([...this.#due, ...disputed()])];
      this.#heard.clear();
      this.#due.clear();
      return this.#fetch(packages);
    });
    for (const name of disputed()) this.#doubted.add(name);
  }

  #agreesWith({ type, object }: WatchEvent<PackageRevision>): boolean {
    return isDeepStrictEqual(this.items.get(object.metadata.name), type === 'DELETED' ? undefined : object);
  }

  async #fetch(packages: readonly string[] | undefined): Promise<Reading<PackageRevision>> {
    const isWhole =
      !packages || !this.seenAt || this.failure || packages.length > MOST_LISTED_SINGLY || packages.includes('');
    try {
      if (isWhole) {
        this.#isAllDue = false;
        return { found: await this.#listOf(undefined) };
      }
      const found = await Promise.all(packages.map((name) => this.#listOf(name)));
      return { found: found.flat(), covers: ({ spec }) => packages.includes(spec.packageName) };
    } catch (error) {
      throw explainRead(this.repository.name, error);
    }
  }

  async #listOf(packageName: string | undefined): Promise<PackageRevision[]> {
    const isWanted = ({ spec }: PackageRevision): boolean => !packageName || spec.packageName === packageName;
    const list = async (): Promise<PackageRevision[]> => {
      // v1.5.3 matches only the last segment of a name, and v4.0.0 only the whole.
      for (const name of new Set(packageName ? [baseNameOf(packageName), packageName] : [undefined])) {
        const found = (await this.#select(name)).filter(isWanted);
        if (found.length > 0) return found;
      }
      return [];
    };
    const found = await list();
    if (found.length > 0) return found;
    // Porch lists nothing, with a 200, for a repository whose git is away. Asked for one revision, it says why.
    const known = [...this.items.values()].filter(isWanted).slice(0, MOST_ASKED_FOR);
    if (known.length === 0) await this.#get(`${this.repository.name}.veranda-probe.none`);
    const kept = (await Promise.all(known.map(({ metadata }) => this.#get(metadata.name)))).filter(Boolean);
    if (kept.length === 0) return [];
    const again = await list();
    if (again.length === 0) throw new Error('It left out of its list revisions that it still has.');
    return again;
  }

  #select(packageName: string | undefined): Promise<PackageRevision[]> {
    const { client, path, timeoutMs } = this.source;
    const terms = { 'spec.repository': this.repository.name, ...(packageName && { 'spec.packageName': packageName }) };
    const fieldSelector = Object.entries(terms)
      .map(([field, value]) => `${field}=${value.replace(/[\\,=]/g, '\\$&')}`)
      .join(',');
    return client.call(path, listOf(packageRevision), { query: { fieldSelector }, timeoutMs });
  }

  #get(name: string): Promise<PackageRevision | undefined> {
    const { client, path, timeoutMs } = this.source;
    return client.find(`${path}/${encodeURIComponent(name)}`, packageRevision, { timeoutMs });
  }
}
