import type { Chart, Release } from '@veranda/helm';
import {
  groupBy,
  isMap,
  mapAt,
  sameFiles,
  sameValue,
  stringifyYaml,
  textsOf,
  type ValueMap,
  VerandaError,
  valueAt,
} from '@veranda/krm';
import type { Builder } from '../builder';
import { differenceOf } from '../impact/difference';
import type { TargetOutput } from '../output/output';
import { withVaryingMarked } from '../output/varying';
import { defaultsOf, leavesOf, valuesOfRelease, withField } from './values';

/** A value that a site sets, which its chart used to read and no longer does. */
export interface UnreadValue {
  readonly path: readonly string[];
  readonly before: Chart;
  readonly after: Chart;
  /** The new keys that may have taken its place, the likeliest first. */
  readonly successors: readonly (readonly string[])[];
}

/** Each costs a render, and a second if it is unread. */
const MOST_TRIED = 40;

/** A value counts as read if the chart renders something else without it. */
export async function unreadValues(
  { kustomize: { helm }, compute }: Builder,
  before: TargetOutput,
  after: TargetOutput,
): Promise<UnreadValue[]> {
  const steady = async (release: Release, values: ValueMap): Promise<string | undefined> => {
    const rendered = await helm
      .render({ ...release, parameters: [], values: [stringifyYaml(values)] })
      .catch((error: unknown) => (error instanceof VerandaError ? undefined : Promise.reject(error)));
    return rendered && compute(withVaryingMarked, rendered.text, rendered.again ?? rendered.text);
  };
  const reads = async (release: Release, path: readonly string[]): Promise<boolean> => {
    const values = valuesOfRelease(release);
    const [whole, without] = await Promise.all([
      steady(release, values),
      steady(release, mapAt(withField(values, path, undefined)) ?? {}),
    ]);
    return (
      whole === undefined || without === undefined || (await compute(differenceOf, whole, without)).resources.length > 0
    );
  };

  const found = after.releases.map(async (release, at) => {
    const old = before.releases.find(({ chart }) => chart.name === release.chart.name) ?? before.releases[at];
    if (!old || sameFiles(old.chart.files, release.chart.files)) return [];
    const [was, now] = [defaultsOf(old.chart.files), defaultsOf(release.chart.files)];
    const oldValues = valuesOfRelease(old);
    const suspects = suspectsIn(valuesOfRelease(release), now, lostWords(old.chart, release.chart)).filter(
      (path) => valueAt(oldValues, path) !== undefined,
    );
    const tried = suspects.slice(0, MOST_TRIED).map(async (path) => {
      const isUnread = !(await reads(release, path)) && (await reads(old, path));
      return isUnread
        ? { path, before: old.chart, after: release.chart, successors: successorsOf(path, was, now) }
        : [];
    });
    return (await Promise.all(tried)).flat();
  });
  return (await Promise.all(found)).flat();
}

/** The words that the new templates use less often than the old. */
function lostWords(before: Chart, after: Chart): Set<string> {
  const [was, now] = [before, after].map(({ files }) => {
    const templates = Object.entries(textsOf(files)).filter(([path]) => /(^|\/)templates\//.test(path));
    return groupBy(
      templates.flatMap(([, text]) => text.match(/(?<=[."])[\w-]+/g) ?? []),
      (word) => word,
    );
  });
  return new Set(
    [...(was ?? [])].filter(([word, uses]) => uses.length > (now?.get(word)?.length ?? 0)).map(([word]) => word),
  );
}

/** Keys that the new defaults lack come first, each as far up as it is missing. */
function suspectsIn(values: ValueMap, defaults: ValueMap, lost: ReadonlySet<string>): (readonly string[])[] {
  const leaves = leavesOf(values).map(({ path }) => ({
    path,
    gap: path.findIndex((_key, at) => valueAt(defaults, path.slice(0, at + 1)) === undefined),
  }));
  const missing = leaves.filter(({ gap }) => gap >= 0).map(({ path, gap }) => path.slice(0, gap + 1));
  const dropped = leaves
    .filter(({ path, gap }) => gap < 0 && path.some((key) => lost.has(key)))
    .map(({ path }) => path);
  return [...new Map([...missing, ...dropped].map((path) => [JSON.stringify(path), path])).values()];
}

function successorsOf(path: readonly string[], was: ValueMap, now: ValueMap): (readonly string[])[] {
  const old = valueAt(was, path);
  const wordsOf = (keys: readonly string[]): string[] =>
    keys.flatMap(
      (key) =>
        key
          .toLowerCase()
          .match(/[a-z]{1,5}/g)
          ?.slice(0, 1) ?? [],
    );
  const keys = leavesOf(now).flatMap((leaf) => leaf.path.map((_key, at) => leaf.path.slice(0, at + 1)));
  const fresh = [...new Map(keys.map((it) => [JSON.stringify(it), it])).values()].filter(
    (it) => valueAt(was, it) === undefined && isMap(valueAt(now, it)) === isMap(old),
  );
  const scoreOf = (it: readonly string[]): number =>
    2 * Number(sameValue(valueAt(now, it), old)) + wordsOf(it).filter((word) => wordsOf(path).includes(word)).length;
  return fresh
    .filter((it) => scoreOf(it) > 0)
    .sort((a, b) => scoreOf(b) - scoreOf(a))
    .slice(0, 3);
}
