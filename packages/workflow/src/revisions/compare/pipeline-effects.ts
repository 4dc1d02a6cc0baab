import {
  type FieldPath,
  type Files,
  fingerprint,
  getField,
  groupBy,
  isMap,
  sameValue,
  type Value,
  valueCountOf,
  withIdentityMarks,
} from '@veranda/krm';
import { type Change, diffPackages, subjectKey } from '@veranda/merge';
import type { FieldOrigin, Renderer, RenderResult, RenderStatus } from '@veranda/render';
import { hasMutators } from '../../merging/moot-conflicts';
import { generateAsSite, renderAsSite } from '../../merging/site-rendering';
import { overlap } from '../../merging/subjects';

export interface AttributedChange extends Change {
  /** The function that made this change, or null for a hand edit. */
  readonly setBy: string | null;
}

type Attribution = (change: Change) => string | undefined;

/** A replay holds several more versions of the package in memory. */
const MOST_REPLAYED_VALUES = 300_000;

/** What cannot be shown to be the pipeline's work counts as a hand edit, since those are what reviewers read. */
export async function attributeChanges(
  render: Renderer,
  before: Files,
  after: Files,
  changes: readonly Change[],
): Promise<AttributedChange[]> {
  const isComparable = before.size > 0 && hasMutators(after) && changes.some(({ resource }) => resource !== null);
  const canReplay = isComparable && valueCountOf(before) <= MOST_REPLAYED_VALUES;
  const [cited, replayed, generated] = isComparable
    ? await Promise.all([
        byCitation(render, after),
        canReplay ? byReplay(render, before, after) : undefined,
        canReplay ? byGeneration(render, before, after, changes) : undefined,
      ])
    : [];
  return changes.map((change) => ({
    ...change,
    setBy: cited?.(change) ?? replayed?.(change) ?? generated?.(change) ?? null,
  }));
}

/** What a site has that its own pipeline does not make of the upstream. `status` is that of the upstream's render. */
export async function handEditsOf(
  render: Renderer,
  upstream: Files,
  site: Files,
  counts: (change: Change) => boolean,
): Promise<{ edits: Change[]; status: RenderStatus }> {
  const { files: untouched, status } = await renderAsSite(render, upstream, site);
  const changes = diffPackages(untouched, site).filter(counts);
  if (changes.length === 0 || !hasMutators(site)) return { edits: changes, status };
  const attributions = await Promise.all([byCitation(render, site), byGeneration(render, upstream, site, changes)]);
  return { edits: changes.filter((change) => attributions.every((setBy) => !setBy(change))), status };
}

/** A built-in function says which fields it sets, even from a value that was edited in an ordinary resource. */
async function byCitation(render: Renderer, after: Files): Promise<Attribution> {
  const { origins, steps, files } = await render(after, { explain: true });
  // In a file that was never rendered the lines differ, and what it says is not the pipeline's work anyway.
  const originsOf = originFinder(origins.filter(({ file }) => files.get(file)?.content === after.get(file)?.content));
  return (change) => {
    const { place, path } = change;
    // That a function sets a field does not say who added or removed it.
    if (change.change !== 'changed' || !place) return undefined;
    const related = originsOf(change).filter(({ line, endLine }) => line <= place.endLine && endLine >= place.line);
    const setting = (inner: FieldPath): FieldOrigin | undefined =>
      related.find((origin) => origin.path.slice(path.length).every((step, depth) => step === inner[depth]));
    const found = related.length === 0 ? [] : differingPaths(change.before, change.after).map(setting);
    return found[0] && !found.includes(undefined) ? steps[found[0].step]?.function : undefined;
  };
}

/** Any function shows its work when the old resources go through the new pipeline and its new settings. */
async function byReplay(render: Renderer, before: Files, after: Files): Promise<Attribution> {
  const runs: Promise<RenderResult>[] = [];
  const explaining: Renderer = (files) => {
    const run = render(files, { explain: true });
    runs.push(run);
    return run;
  };
  const keyOf = (change: Change): string => [subjectKey(change), change.change, fingerprint(change.after)].join('\n');
  // A blueprint has no marks yet, and without them a resource that a function renames would be lost.
  const { files } = await renderAsSite(explaining, withIdentityMarks(before), after);
  const effects = new Set(diffPackages(before, files).map(keyOf));
  const writers = (await Promise.all(runs)).map(writerIn);
  return (change) => (effects.has(keyOf(change)) ? writers.map((of) => of(change)).find(Boolean) : undefined);
}

/** A new resource is a function's if the old resources alone make it, just as it is. */
async function byGeneration(
  render: Renderer,
  before: Files,
  after: Files,
  changes: readonly Change[],
): Promise<Attribution> {
  const isNew = ({ change, resource, path }: Change): boolean =>
    change === 'added' && resource !== null && path.length === 0;
  if (!changes.some(isNew) || !hasMutators(after)) return () => undefined;
  const { files, origins, steps } = await generateAsSite(render, withIdentityMarks(before), after);
  const differences = groupBy(diffPackages(files, after), ({ file }) => file);
  const generated = new Map(
    origins.filter(({ path }) => path.length === 0).map(({ file, resource, step }) => [`${resource} ${file}`, step]),
  );
  return (change) => {
    const step = isNew(change) ? generated.get(`${change.resource} ${change.file}`) : undefined;
    const isEdited = differences.get(change.file)?.some((difference) => overlap(difference, change));
    return step === undefined || isEdited ? undefined : steps[step]?.function;
  };
}

function writerIn({ origins, steps }: RenderResult): Attribution {
  const originsOf = originFinder(origins);
  return (change) => {
    const [origin] = originsOf(change);
    // A field that was removed has no origin.
    const lastWriter = steps.findLast(({ changes }) => changes.some(({ file }) => file === change.file));
    return (origin ? steps[origin.step] : lastWriter)?.function;
  };
}

/** Finds the origins at, above or below a change. A change picks list entries by key, so any position counts. */
function originFinder(origins: readonly FieldOrigin[]): (change: Change) => FieldOrigin[] {
  const byResource = groupBy(origins, ({ resource, file }) => `${resource} ${file}`);
  return ({ resource, file, path }) =>
    (byResource.get(`${resource} ${file}`) ?? []).filter((origin) =>
      origin.path.every((step, depth) => depth >= path.length || typeof step === 'number' || step === path[depth]),
    );
}

/** A list without keys changes as a whole, though a function may set only one of its entries. */
function differingPaths(before: Value | undefined, after: Value | undefined, path: FieldPath = []): FieldPath[] {
  if (sameValue(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return after.flatMap((item, at) => differingPaths(before[at], item, [...path, at]));
  if (!isMap(before) || !isMap(after)) return [path];
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    differingPaths(getField(before, key), getField(after, key), [...path, key]),
  );
}
