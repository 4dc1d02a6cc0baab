import { setImmediate } from 'node:timers/promises';
import { type Files, isDataPath, KPTFILE, messageOf, once, type PackageFile, textOf, textsOf } from '@veranda/krm';
import { batchesOf, loadFiles } from '@veranda/store';
import { atMost } from '../basics/promises';
import { countOf } from '../basics/words';
import type { Repository } from '../catalog/repository';
import { currentOf, type Revision } from '../catalog/revision';
import { earlierSecrets } from '../catalog/revision-secrets';
import { fold } from '../catalog/search';
import { type FoundSecrets, findSecrets, NO_SECRETS, uniteSecrets } from '../secrets/find-secrets';
import { Secrets } from '../secrets/secrets';
import { secretsByBuilds } from '../targets/filled-secrets';
import type { TargetDeps } from '../targets/indexes';
import type { FactIndex } from './facts/fact-index';
import type { Fact } from './facts/package-facts';
import type { TargetSurvey } from './targets/survey';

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
  /** Set if the hits are in this target's output. */
  readonly target?: string;
  readonly hits: Fact[];
  /** With those left out. */
  readonly total: number;
}

interface TargetHits extends Omit<PackageHits, 'revision'> {
  readonly package: string;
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

export interface SearchDeps extends TargetDeps {
  readonly facts: FactIndex;
  readonly survey: TargetSurvey;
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
  const inTargets: PackageHits[] = [];
  for (const repository of named) {
    const { settings, packages, state, error } = repository;
    if (!sees(settings.name) || (query.only === 'deployments' && !settings.deployment)) continue;
    if (state !== 'ready') unread.push(`${settings.name}: ${error ?? 'It is still loading.'}`);
    const built = once(async (): Promise<TargetHits[]> => {
      const { found, gaps } = await searchTargets(deps, repository, query).catch((cause: unknown) => ({
        found: [],
        gaps: [`${settings.name}: ${messageOf(cause)}`],
      }));
      unread.push(...gaps);
      return found;
    });
    const { plain } = repository;
    if (plain && query.by !== 'text')
      searches.push(
        built().then((found) =>
          inTargets.push(...found.map(({ package: _name, ...it }) => ({ ...it, revision: plain }))),
        ),
      );
    for (const revision of [...packages.values()].flatMap((siblings) => currentOf(siblings) ?? [])) {
      results.set(revision, { hits: [], total: 0, gaps: ['It is still being read. Search again in a moment.'] });
      const search = searchIn(deps, revision, query, seesSecrets(settings.name), plain ? undefined : built)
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
  for (const result of inTargets) {
    countOnce(values, result.hits);
    found.push({ ...result, hits: result.hits.slice(0, MOST_HITS_EACH) });
  }
  return { found, values: [...values.values()].sort((a, b) => b.packages - a.packages).slice(0, MOST_VALUES), unread };
}

/** Targets are searched as they are built, since an overlay may change any name or image. */
async function searchTargets(
  { survey, reader }: SearchDeps,
  repository: Repository,
  query: ContentQuery,
): Promise<{ found: TargetHits[]; gaps: string[] }> {
  await survey.of(repository, reader, true, PATIENCE_MS.each * 10);
  await atMost(PATIENCE_MS.atEnd / 2, survey.idle());
  const { targets, isWhole } = await survey.of(repository, reader, true, 0);
  const matches = matcherFor(query);
  const own = targets.filter(({ target }) => target.kind !== 'kpt');
  const found = own.flatMap(({ target, built, package: name }) => {
    const hits = (built?.facts ?? []).filter((fact) => (query.by ?? fact.by) === fact.by && matches(fact.value));
    return hits.length > 0 ? { package: name, target: target.name, hits, total: hits.length } : [];
  });
  const [waiting, unknown] = [
    own.filter(({ built }) => !built).length,
    own.filter(({ built }) => built && built.status !== 'built').length,
  ];
  const gaps = [
    (waiting > 0 || !isWhole) && `${countOf(waiting, 'target')} still to build. Search again in a moment.`,
    unknown > 0 && `${countOf(unknown, 'target')} could not be built in full.`,
  ];
  return { found, gaps: gaps.flatMap((gap) => (gap ? `${repository.settings.name}: ${gap}` : [])) };
}

interface Searched extends Omit<PackageHits, 'revision'> {
  /** What could not be searched. */
  readonly gaps: readonly string[];
}

async function searchIn(
  deps: SearchDeps,
  revision: Revision,
  query: ContentQuery,
  findsSecrets: boolean,
  /** Unless the repository's targets are listed by themselves. */
  inTargets: (() => Promise<TargetHits[]>) | undefined,
): Promise<Searched> {
  const [{ compute, facts: index }, { by }] = [deps, query];
  if (by === 'text') {
    const files = revision.isPlain ? await filesMentioning(revision, query.q) : await revision.files();
    const search = (earlier: FoundSecrets): Promise<Omit<PackageHits, 'revision'>> =>
      compute(linesWith, files, query, findsSecrets, earlier);
    const found = await search(revision.isPlain ? await earlierSecrets(compute, revision) : NO_SECRETS);
    // Earlier releases are read, and charts built, only where that could take a hit away.
    if (findsSecrets || found.total === 0) return { ...found, gaps: [] };
    const built = await secretsByBuilds(deps, revision, { subjects: [...files.keys()] });
    return { ...(await search(uniteSecrets([await earlierSecrets(compute, revision), built]))), gaps: [] };
  }
  const matches = matcherFor(query);
  const { facts, gaps, builtFrom } = await index.of(revision);
  const own = facts.filter((fact) => (by ?? fact.by) === fact.by && matches(fact.value));
  // A Kptfile names only the last folder of a package such as `lisbon/web`.
  const name = revision.stored.package;
  const isFoundByPath = !revision.isPlain && own.length === 0 && (by ?? 'name') === 'name' && matches(name);
  const hits: Fact[] = isFoundByPath ? [{ by: 'name', value: name, file: KPTFILE, line: 1, resource: null }] : own;
  if (builtFrom !== undefined && inTargets) {
    const known = new Set(hits.map(({ by, value }) => `${by} ${value}`));
    for (const hit of (await inTargets()).flatMap((it) => (it.package === name ? it.hits : []))) {
      if (!known.has(`${hit.by} ${hit.value}`)) hits.push({ ...hit, file: builtFrom, line: 1 });
      known.add(`${hit.by} ${hit.value}`);
    }
  }
  return { hits, total: hits.length, gaps };
}

/** A plain package may lie beside a program's source, so only its YAML and JSON is searched. */
async function filesMentioning(revision: Revision, words: string): Promise<Files> {
  const { own } = await revision.surroundings();
  const found = new Map<string, PackageFile>();
  for (const paths of batchesOf(revision.ownAmong(own.keys(), own).filter(isDataPath))) {
    for (const [path, file] of await loadFiles(own, paths, revision.folder))
      if (fold(textOf(file) ?? '').includes(fold(words))) found.set(path, file);
  }
  return found;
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
