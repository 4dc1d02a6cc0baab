import { setImmediate } from 'node:timers/promises';
import { type Files, KPTFILE, messageOf, textsOf } from '@veranda/krm';
import type { ComputeDeps } from '../basics/dependencies';
import { atMost } from '../basics/promises';
import type { CatalogDeps } from '../catalog/catalog';
import { currentOf, type Revision } from '../catalog/revision';
import { earlierSecrets } from '../catalog/revision-secrets';
import { fold } from '../catalog/search';
import { type FoundSecrets, findSecrets, NO_SECRETS } from '../secrets/find-secrets';
import { Secrets } from '../secrets/secrets';
import type { FactIndex } from './fact-index';
import type { Fact } from './package-facts';

export interface ContentQuery {
  readonly q: string;
  /** By default, all but `text`. */
  readonly by?: Fact['by'] | undefined;
  /** Whether `q` is all of a value or line, or may be a part of one. */
  readonly match: 'part' | 'whole';
  readonly repository?: string | undefined;
  readonly only?: 'deployments' | undefined;
}

interface PackageHits {
  readonly revision: Revision;
  readonly hits: Fact[];
  /** With those left out. */
  readonly total: number;
}

interface CommonValue extends Pick<Fact, 'by' | 'value'> {
  packages: number;
}

interface Findings {
  readonly found: PackageHits[];
  /** The commonest first. For an image, this is how many packages run each of its tags. */
  readonly values: CommonValue[];
  /** What could not be searched, and why. */
  readonly unread: string[];
}

const MOST_HITS_EACH = 20;
const MOST_VALUES = 12;
const LONGEST_EXCERPT = 200;

/** A large package may have to wait for its worker. The search goes on without it, and then waits a little. */
const PATIENCE_MS = { each: 100, atEnd: 5000 };

export interface SearchDeps extends CatalogDeps, ComputeDeps {
  readonly facts: FactIndex;
}

/** Searches every package as it stands on its branch. */
export async function searchContent(
  deps: SearchDeps,
  query: ContentQuery,
  { sees, seesSecrets }: Record<'sees' | 'seesSecrets', (repository: string) => boolean>,
): Promise<Findings> {
  const { catalog } = deps;
  const named = query.repository ? [await catalog.repository(query.repository)] : catalog.repositories;
  const unread: string[] = [];
  const results = new Map<Revision, Searched>();
  const searches: Promise<unknown>[] = [];
  for (const { settings, packages, state, error } of named) {
    if (!sees(settings.name) || (query.only === 'deployments' && !settings.deployment)) continue;
    if (state !== 'ready') unread.push(`${settings.name}: ${error ?? 'It is still loading.'}`);
    for (const revision of [...packages.values()].flatMap((siblings) => currentOf(siblings) ?? [])) {
      results.set(revision, { hits: [], total: 0, gaps: ['It is still being read. Search again in a moment.'] });
      const search = searchIn(deps, revision, query, seesSecrets(settings.name))
        .catch((cause: unknown) => ({ hits: [], total: 0, gaps: [messageOf(cause)] }))
        .then((result) => results.set(revision, result));
      searches.push(search);
      await atMost(PATIENCE_MS.each, search);
      // Other requests get their turn during a long search.
      await setImmediate();
    }
  }
  await atMost(PATIENCE_MS.atEnd, Promise.all(searches));
  const found: PackageHits[] = [];
  const values = new Map<string, CommonValue>();
  for (const [revision, { hits, total, gaps }] of results) {
    if (total > 0) found.push({ revision, hits: hits.slice(0, MOST_HITS_EACH), total });
    if (query.by !== 'text') countOnce(values, hits);
    unread.push(...gaps.map((gap) => `${revision.label}: ${gap}`));
  }
  return { found, values: [...values.values()].sort((a, b) => b.packages - a.packages).slice(0, MOST_VALUES), unread };
}

interface Searched extends Omit<PackageHits, 'revision'> {
  /** What could not be searched. */
  readonly gaps: readonly string[];
}

async function searchIn(
  { compute, facts: index }: SearchDeps,
  revision: Revision,
  query: ContentQuery,
  findsSecrets: boolean,
): Promise<Searched> {
  const { by } = query;
  if (by === 'text') {
    const files = await revision.files();
    const search = (earlier: FoundSecrets): Promise<Omit<PackageHits, 'revision'>> =>
      compute(linesWith, files, query, findsSecrets, earlier);
    const found = await search(NO_SECRETS);
    // Earlier releases are read only where they could take a hit away.
    const isFinal = findsSecrets || found.total === 0;
    return { ...(isFinal ? found : await search(await earlierSecrets(compute, revision))), gaps: [] };
  }
  const matches = matcherFor(query);
  const { facts, gaps } = await index.of(revision);
  const own = facts.filter((fact) => (by ?? fact.by) === fact.by && matches(fact.value));
  // A Kptfile names only the last folder of a package such as `lisbon/web`.
  const name = revision.stored.package;
  const isFoundByPath = own.length === 0 && (by ?? 'name') === 'name' && matches(name);
  const hits: Fact[] = isFoundByPath ? [{ by: 'name', value: name, file: KPTFILE, line: 1, resource: null }] : own;
  return { hits, total: hits.length, gaps };
}

function matcherFor({ q, match }: ContentQuery): (text: string) => boolean {
  const needle = fold(q);
  return (text) => (match === 'whole' ? fold(text).trim() === needle : fold(text).includes(needle));
}

function countOnce(values: Map<string, CommonValue>, hits: readonly Fact[]): void {
  for (const [key, { by, value }] of new Map(hits.map((hit) => [`${hit.by} ${hit.value}`, hit]))) {
    values.set(key, { by, value, packages: (values.get(key)?.packages ?? 0) + 1 });
  }
}

/**
 * A secret value is never quoted. Those who may see it can search for it, to learn who holds one that has leaked.
 * Anyone else could spell it out that way, letter by letter.
 */
export function linesWith(
  files: Files,
  query: ContentQuery,
  findsSecrets: boolean,
  earlier: FoundSecrets,
): Omit<PackageHits, 'revision'> {
  const [needle, matches] = [fold(query.q), matcherFor(query)];
  const holders = Object.entries(textsOf(files)).filter(([, text]) => fold(text).includes(needle));
  if (holders.length === 0) return { hits: [], total: 0 };
  const secrets = new Secrets(findSecrets([files], earlier));
  const hits = holders.flatMap(([file, text]) => {
    const shown = secrets.text(file, text).split('\n');
    return (findsSecrets ? text.split('\n') : shown).flatMap((line, index): Fact[] =>
      matches(line)
        ? [{ by: 'text', value: excerpt(shown[index] ?? '', needle), file, line: index + 1, resource: null }]
        : [],
    );
  });
  return { hits: hits.slice(0, MOST_HITS_EACH), total: hits.length };
}

function excerpt(line: string, needle: string): string {
  const start = line.length > LONGEST_EXCERPT ? Math.max(0, fold(line).indexOf(needle) - 40) : 0;
  return line.slice(start, start + LONGEST_EXCERPT).trim();
}
