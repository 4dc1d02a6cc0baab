import { setImmediate } from 'node:timers/promises';
import { groupBy, remembered } from '@veranda/krm';
import type { Lifecycle } from '@veranda/store';
import PQueue from 'p-queue';
import type { Catalog } from './catalog';
import { headOf } from './releases';
import type { Repository } from './repository';
import type { Revision } from './revision';
import { rememberedUntilChange } from './until-change';

export interface Filter {
  readonly repository?: string;
  readonly package?: string;
  readonly lifecycle?: Lifecycle;
  /** Words that must all occur in the names or the description. */
  readonly q?: string;
  /** Which repositories to look in, where none is named. By default, all. */
  readonly sees?: (repository: string) => boolean;
}

type Revisions = readonly Revision[];

const PREPARING_MS_PER_TURN = 5;

/** One at a time, or the turns of a thousand repositories would all come before the next request. */
const preparing = new PQueue({ concurrency: 1 });
let turnEndsAt = 0;

const wholeLists = rememberedUntilChange<Map<Lifecycle | undefined, Revisions>>();

export async function findRevisions(catalog: Catalog, filter: Filter): Promise<Revisions> {
  const repositories = await repositoriesOf(catalog, filter);
  const isEveryRepository = catalog.repositories.every((repository, at) => repository === repositories[at]);
  if (!isEveryRepository || filter.package !== undefined || filter.q) return revisionsIn(repositories, filter);
  // Every page of these would otherwise copy the whole catalog.
  const lists = wholeLists(catalog, catalog, () => new Map());
  const list = lists.get(filter.lifecycle) ?? revisionsIn(catalog.repositories, filter);
  lists.set(filter.lifecycle, list);
  return list;
}

function revisionsIn(repositories: readonly Repository[], { package: name, lifecycle, q }: Filter): Revisions {
  const words = wordsOf(q);
  const lists: Revisions[] = [];
  for (const { revisions, packages } of repositories) {
    const all = name === undefined ? revisions : (packages.get(name) ?? []);
    const listed = lifecycle === undefined ? all : (byLifecycle(all).get(lifecycle) ?? []);
    if (words.length === 0) lists.push(listed);
    else if (listed.length > 0 && hasAll(vocabularyOf(all), words))
      lists.push(listed.filter((revision) => hasAll(searchTextOf(revision), words)));
  }
  // Many times quicker than `flat`.
  return ([] as Revision[]).concat(...lists);
}

/** The revision that stands for each package. */
export async function findPackages(
  catalog: Catalog,
  filter: Pick<Filter, 'repository' | 'q' | 'sees'>,
): Promise<Revision[]> {
  const words = wordsOf(filter.q);
  const matches = (revision: Revision): boolean => words.length === 0 || hasAll(searchTextOf(revision), words);
  const heads: Revision[] = [];
  for (const { revisions, packages } of await repositoriesOf(catalog, filter)) {
    if (words.length > 0 && !hasAll(vocabularyOf(revisions), words)) continue;
    for (const siblings of packages.values()) {
      if (siblings.some(matches)) heads.push(headOf(siblings) as Revision);
    }
  }
  return heads;
}

/** Reads the Kptfiles between other work. The first search would otherwise stop the server until it had read all. */
export function prepareSearch(repository: Repository): Promise<void> {
  return preparing.add(() => prepare(repository));
}

async function prepare({ revisions }: Repository): Promise<void> {
  for (const revision of revisions) {
    if (performance.now() > turnEndsAt) {
      await setImmediate();
      turnEndsAt = performance.now() + PREPARING_MS_PER_TURN;
    }
    searchTextOf(revision);
  }
  vocabularyOf(revisions);
}

async function repositoriesOf(catalog: Catalog, { repository, sees, q }: Filter): Promise<readonly Repository[]> {
  // Just after a start, a search waits its turn and holds up no other request.
  if (q) await preparing.onIdle();
  if (repository !== undefined) return [await catalog.repository(repository)];
  return catalog.repositories.filter(({ settings }) => sees?.(settings.name) ?? true);
}

// Lists of revisions are replaced, never changed.
const byLifecycle = remembered((revisions: Revisions) => groupBy(revisions, ({ stored }) => stored.lifecycle));

const searchTextOf = remembered((revision: Revision) => {
  const { description = '', keywords = [] } = revision.kptfile.info ?? {};
  return fold([revision.id, revision.label, description, ...keywords].join('\n'));
});

/** Each of their words once: a short text that rules out most repositories without a look at any revision. */
const vocabularyOf = remembered((revisions: Revisions) =>
  [...new Set(revisions.map(searchTextOf).join(' ').split(/\s+/))].join(' '),
);

export function wordsOf(query = ''): string[] {
  return fold(query).split(/\s+/).filter(Boolean);
}

export function hasAll(text: string, words: readonly string[]): boolean {
  return words.every((word) => text.includes(word));
}

/** Makes text comparable whatever its case and however its accents were typed. */
export function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}
