import { type FieldPath, type Files, fingerprint, getField, groupBy, isMap, sameValue, type Value } from '@veranda/krm';
import { type Change, diffPackages } from '@veranda/merge';
import type { FieldOrigin, Renderer, RenderResult } from '@veranda/render';
import { renderAsSite } from '../merging/site-rendering';
import { subjectKey } from '../merging/subjects';

export interface AttributedChange extends Change {
  /** The function that made this change, or null for a hand edit. */
  readonly setBy: string | null;
}

type Attribution = (change: Change) => string | undefined;

/** What cannot be shown to be the pipeline's work counts as a hand edit, since those are what reviewers read. */
export async function attributeChanges(
  render: Renderer,
  before: Files,
  after: Files,
  changes: readonly Change[],
): Promise<AttributedChange[]> {
  const isComparable = before.size > 0 && changes.some(({ resource }) => resource !== null);
  const [cited, replayed] = isComparable
    ? await Promise.all([byCitation(render, after), byReplay(render, before, after)])
    : [];
  return changes.map((change) => ({ ...change, setBy: cited?.(change) ?? replayed?.(change) ?? null }));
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
  let run: Pick<RenderResult, 'origins' | 'steps'> = { origins: [], steps: [] };
  const explaining: Renderer = async (files) => {
    const result = await render(files, { explain: true });
    run = result;
    return result;
  };
  const keyOf = (change: Change): string => [subjectKey(change), change.change, fingerprint(change.after)].join('\n');
  const effects = new Set(diffPackages(before, (await renderAsSite(explaining, before, after)).files).map(keyOf));
  const originsOf = originFinder(run.origins);
  return (change) => {
    if (!effects.has(keyOf(change))) return undefined;
    const [origin] = originsOf(change);
    // A field that was removed has no origin.
    const lastWriter = run.steps.findLast(({ changes }) => changes.some(({ file }) => file === change.file));
    return (origin ? run.steps[origin.step] : lastWriter)?.function;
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
