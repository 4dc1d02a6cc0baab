import { isDeepStrictEqual } from 'node:util';
import { foldersOverlap, groupBy, joinPaths } from '@veranda/krm';
import { remoteKey } from '@veranda/store';
import type { RepositorySettings } from '../records/repository-objects';
import type { Cluster } from './cluster';
import { FollowedKind } from './followed-kind';
import { argoCd } from './tools/argo-cd';
import { configSync } from './tools/config-sync';
import type { Delivery, Tool } from './tools/delivery';
import { flux } from './tools/flux';

const TOOLS: readonly Tool[] = [flux, argoCd, ...configSync];

/** A sync of a thousand objects is then read a few times, and not a thousand. */
const SETTLING_MS = 200;

const NONE: readonly Delivery[] = [];

/** What Flux, Argo CD and Config Sync deliver to one cluster, kept current by watches. */
export class Deliveries {
  /** It changes when there is news. */
  version = 0;
  #byRemote: ReadonlyMap<string, readonly Delivery[]> = new Map();
  #toolOf = new WeakMap<Delivery, Tool>();
  #settling: NodeJS.Timeout | undefined;
  readonly #kinds: ReadonlyMap<Tool, readonly FollowedKind[]>;

  constructor(private readonly cluster: Cluster) {
    const changed = (): void => {
      this.#settling ??= setTimeout(() => this.#takeIn(), SETTLING_MS);
    };
    const kindsOf = ({ needs, wants = [] }: Tool): FollowedKind[] =>
      [...needs, ...wants].map((collection) => new FollowedKind(cluster, collection, changed));
    this.#kinds = new Map(TOOLS.map((tool) => [tool, kindsOf(tool)]));
  }

  get errors(): string[] {
    return [...this.#kinds.values()].flat().flatMap(({ error }) => error ?? []);
  }

  /** Why one may be out of date. A tool that cannot be read marks only its own. */
  errorOf(delivery: Delivery): string | undefined {
    const tool = this.#toolOf.get(delivery);
    const needed = tool && this.#kinds.get(tool)?.slice(0, tool.needs.length);
    return this.cluster.error ?? needed?.find(({ error }) => error)?.error;
  }

  /** Of any ref and folder. It is the same list for as long as none of them changes. */
  from(url: string): readonly Delivery[] {
    return (this.#byRemote.size > 0 && this.#byRemote.get(remoteKey(url))) || NONE;
  }

  /** Those that point at any part of a repository, or of one of its packages, by their folder and the name of their ref. */
  of({ url, branch, directory }: RepositorySettings, packageName = ''): Delivery[] {
    return this.from(url).filter(
      ({ ref, path }) =>
        foldersOverlap(path, joinPaths(directory, packageName)) &&
        (ref.is === 'default' || ref.name === branch || ref.name.startsWith(`${path}/v`)),
    );
  }

  async check(namespace: string, isDoubted: boolean): Promise<void> {
    await Promise.all([...this.#kinds.values()].flat().map((kind) => kind.check(namespace, isDoubted)));
    if (this.#settling) this.#takeIn();
  }

  close(): void {
    for (const kind of [...this.#kinds.values()].flat()) kind.close();
    clearTimeout(this.#settling);
  }

  #takeIn(): void {
    clearTimeout(this.#settling);
    this.#settling = undefined;
    const all = [...this.#kinds].flatMap(([tool, kinds]) => {
      const found = tool.deliveries(kinds.map(({ objects }) => objects));
      for (const delivery of found) this.#toolOf.set(delivery, tool);
      return found;
    });
    const before = this.#byRemote;
    const lists = [...groupBy(all, ({ url }) => remoteKey(url))].map(([key, list]) => {
      const known = before.get(key);
      return [key, known && isDeepStrictEqual(known, list) ? known : list] as const;
    });
    this.#byRemote = new Map(lists);
    if (lists.length !== before.size || lists.some(([key, list]) => list !== before.get(key))) this.version++;
    this.cluster.changed();
  }
}
