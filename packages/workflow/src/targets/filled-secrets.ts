// Which of a chart's values fill a Secret is known only by building it. That takes time, so it is done for those who
// may not see secrets, and only for the targets that what they read goes into.

import {
  baseNameOf,
  CHART_FILE,
  type Files,
  fingerprint,
  isDataPath,
  isKustomizationPath,
  joinPaths,
  textOf,
} from '@veranda/krm';
import { loadFiles, pathsWithin, type Snapshot } from '@veranda/store';
import { lineOf, type Target, type TargetIndex } from '@veranda/targets';
import { READS_ALL } from '../catalog/reader';
import type { Revision } from '../catalog/revision';
import { findStoredSecrets, withoutSecrets } from '../catalog/revision-secrets';
import { keysHeld, keysThatMayBeHeld, placesByFile, secretDocumentsIn } from '../secrets/built-secrets';
import { type FoundSecrets, NO_SECRETS } from '../secrets/find-secrets';
import { givesHelmValues } from '../secrets/helm-places';
import type { Place } from '../secrets/places';
import { indexOf, type TargetDeps } from './indexes';

export type FillingDeps = Omit<TargetDeps, 'reader'>;

/** What is read of a revision. */
export interface Shown {
  /** Paths from its folder, and names of targets. */
  readonly subjects: readonly string[];
  readonly version?: string | undefined;
  /** Leaves out the values of charts that cannot be built, which may or may not be secret. */
  readonly onlyCertain?: boolean;
}

const REPLACES = /\bfieldPaths\b/;
const INFLATES = /\bhelmCharts\b/;

/** The values that a build puts into a Secret, before a revision and with it. */
export async function secretsByBuilds(deps: FillingDeps, revision: Revision, shown: Shown): Promise<FoundSecrets> {
  if (shown.subjects.length === 0 || !(revision.isPlain || (await mayFillSecrets(revision, shown)))) return NO_SECRETS;
  const { own, before } = await revision.surroundings();
  const [keys, versions] = [new Set<string>(), [] as Files[]];
  for (const state of new Set([own, before, (await revision.surroundings(shown.version)).own])) {
    // What is secret must not depend on who asks.
    const index = await indexOf({ ...deps, reader: READS_ALL }, revision, state);
    const files = await loadFiles(state, await pathsShown(revision, index, shown), revision.folder);
    versions.push(files);
    for (const key of await keysIn(deps, index, revision.folder, files, shown)) keys.add(key);
  }
  return keys.size === 0 ? NO_SECRETS : deps.compute(findStoredSecrets, versions, { ...NO_SECRETS, keys: [...keys] });
}

/** Files of a revision, or made of it, as those get them who may not see its secrets. */
export async function withoutAnySecrets(
  deps: FillingDeps,
  revision: Revision,
  files: Files,
  shown: Partial<Shown> = {},
): Promise<Files> {
  const built = await secretsByBuilds(deps, revision, { subjects: [...files.keys()], ...shown });
  return withoutSecrets(deps.compute, revision, files, shown.version, built);
}

/** Most kpt packages have nothing to do with Helm, and need no index of their repository. */
async function mayFillSecrets(revision: Revision, { version }: Shown): Promise<boolean> {
  const before = revision.isPublished ? await revision.heldBefore() : (await revision.baseline()).began;
  const versions = new Set([await revision.files(), await revision.files(version), before ?? new Map()]);
  return [...versions].some((files: Files) =>
    [...files].some(([path, file]) => givesHelmValues(path, textOf(file) ?? '') || REPLACES.test(textOf(file) ?? '')),
  );
}

async function pathsShown({ folder, isPlain }: Revision, index: TargetIndex, { subjects }: Shown): Promise<string[]> {
  if (!isPlain) return pathsWithin([...index.layout.snapshot.keys()], folder).filter(isDataPath);
  const names = new Set(subjects.filter((subject) => !index.layout.snapshot.has(joinPaths(folder, subject))));
  const named = names.size === 0 ? [] : (await index.all()).filter(({ name }) => names.has(name));
  const inputs = named.flatMap(lineOf).flatMap((target) => target.inputs);
  return [...subjects, ...pathsWithin(inputs, folder)].filter(isDataPath);
}

async function keysIn(
  { compute }: FillingDeps,
  index: TargetIndex,
  folder: string,
  files: Files,
  { onlyCertain = false }: Shown,
): Promise<string[]> {
  const given = new Map([...(await compute(placesByFile, files))].map(([name, it]) => [joinPaths(folder, name), it]));
  const keys: string[] = [];
  if (given.size === 0) return keys;
  const asked = (await index.all()).flatMap((target) => {
    const places = placesGivenTo(target, given);
    return places.length > 0 ? { target, places } : [];
  });
  const [judged, unsure] = [new Set<Place>(), new Set<Place>()];
  const judge = async ({ target, places }: (typeof asked)[number]): Promise<void> => {
    const hasChart = await rendersChart(index, target);
    if (!hasChart && !(await mentions(index.layout.snapshot, secretSourcesOf(index, target), REPLACES))) return;
    const { text } = await target.build();
    if (text !== undefined) keys.push(...(await compute(keysHeld, secretDocumentsIn([text]), places)));
    for (const place of hasChart ? places : []) (text === undefined ? unsure : judged).add(place);
  };
  // A few at a time, since a base may go into every site.
  const waiting = asked.values();
  await Promise.all(
    [1, 2, 3, 4].map(async () => {
      for (const one of waiting) await judge(one);
    }),
  );
  // A chart often fails with its defaults alone, and builds with each site's values.
  return onlyCertain ? keys : [...keys, ...keysThatMayBeHeld([...unsure].filter((place) => !judged.has(place)))];
}

/** Those in its own files, and those of the targets above it that reach the object which declares it. */
function placesGivenTo(target: Target, given: ReadonlyMap<string, readonly Place[]>): Place[] {
  const [own = [], ...above] = lineOf(target).map(({ inputs }) => inputs.flatMap((path) => given.get(path) ?? []));
  const declared = above.flat().length > 0 ? fingerprint(target.declaration?.object) : '';
  const isGiven = ({ values: [value = ''] }: Place): boolean =>
    declared.includes('valuesFrom') || declared.includes(JSON.stringify(value).slice(1, -1));
  return [...own, ...above.flat().filter(isGiven)];
}

async function rendersChart({ layout }: TargetIndex, { kind, declaration, inputs }: Target): Promise<boolean> {
  return (
    kind === 'flux-helm-release' ||
    /"(chart|helm)"/.test(fingerprint(declaration?.object)) ||
    inputs.some((path) => baseNameOf(path) === CHART_FILE) ||
    mentions(layout.snapshot, inputs.filter(isKustomizationPath), INFLATES)
  );
}

function secretSourcesOf({ layout }: TargetIndex, { inputs }: Target): string[] {
  return inputs.filter((path) => layout.factsOf(path).holdsSecret);
}

async function mentions(state: Snapshot, paths: readonly string[], word: RegExp): Promise<boolean> {
  return [...(await loadFiles(state, paths)).values()].some((file) => word.test(textOf(file) ?? ''));
}
