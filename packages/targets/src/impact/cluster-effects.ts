// Helm renders here without a cluster. A change to what a chart renders only in one must not pass for no change.

import { codeIn, type Release, templatesIn, withTemplates } from '@veranda/helm';
import {
  type Compute,
  formatPath,
  identityLabel,
  identityOf,
  isMap,
  mapAt,
  remembered,
  sameFiles,
  sameValue,
  stringifyYaml,
  type Value,
  type ValueMap,
  VerandaError,
  valueAt,
  withTexts,
} from '@veranda/krm';
import { builtResources } from '@veranda/render';
import { aimOfPatch, unmatchedPatches } from '../declared/unmatched-patches';
import type { TargetOutput } from '../output/output';
import { withVaryingMarked } from '../output/varying';
import type { Target } from '../target';
import { defaultsOf, leavesOf, mergeValues, valuesOfRelease, withField } from '../values/values';

const HAS_API = /(?<![\w.$)])[\w.$]*\.APIVersions\.Has\b/g;
const LOOKUP = /(?<![\w.$])lookup\b/;
const CAPABILITIES = /\.(APIVersions|KubeVersion)\b/;
/** Helm's default is about the newest. */
const OLDER_KUBERNETES = '1.29.0';
/** Each costs a render. */
const MOST_TRIED = 20;

/** The text with marks, or undefined if it does not render. */
type Render = (release: Release) => Promise<string | undefined>;
type Pair = readonly [was: Release, now: Release];

interface Side {
  readonly target: Target;
  readonly output: TargetOutput;
}

const codeOf = remembered(({ files }: Release['chart']): string =>
  templatesIn(files)
    .map(([, text]) => codeIn(text))
    .join('\n'),
);

export function asksCluster({ chart }: Release): boolean {
  return LOOKUP.test(codeOf(chart)) || CAPABILITIES.test(codeOf(chart));
}

/** What a change may do in a cluster that the outputs do not show. Undefined if there is nothing. */
export async function effectInCluster(compute: Compute, before: Side, after: Side): Promise<string | undefined> {
  if (![before, after].some(({ output }) => output.releases.some(asksCluster))) return undefined;
  const render: Render = async (release) => {
    const rendered = await after.target
      .render(release)
      .catch((error: unknown) => (error instanceof VerandaError ? undefined : Promise.reject(error)));
    return rendered?.again === undefined ? rendered?.text : compute(withVaryingMarked, rendered.text, rendered.again);
  };
  const reasons: string[] = [];
  for (const [at, now] of after.output.releases.entries()) {
    const olds = before.output.releases;
    const was = [olds[at], ...olds].find((it) => it?.chart.name === now.chart.name);
    if (!was || ![was, now].some(asksCluster) || isSame(was, now)) continue;
    const elsewhere = await changedElsewhere(compute, render, [was, now]);
    // Where no other cluster can be tried, the templates must tell.
    const unseen = await unseenEdits(render, [was, now], (code) =>
      [LOOKUP, elsewhere ? /\.APIVersions\b(?!\.Has\b)/ : CAPABILITIES].some((asks) => asks.test(code)),
    );
    const lead = `The chart ${now.chart.name} asks the cluster`;
    if (elsewhere?.length)
      reasons.push(`${lead} for its APIs or version, and may also change ${elsewhere.join(', ')}.`);
    if (unseen.length > 0) reasons.push(`${lead} where it uses ${unseen.join(', ')}, whose change does not show here.`);
  }
  for (const patch of await unmatchedPatches(
    after.target,
    (it) => !before.target.patches?.some((old) => sameValue(old, it)),
  ))
    reasons.push(`Its patch for ${aimOfPatch(patch)} matches nothing here, but may in a cluster.`);
  return reasons.join(' ') || undefined;
}

function isSame({ chart: was, ...before }: Release, { chart: now, ...after }: Release): boolean {
  return JSON.stringify(before) === JSON.stringify(after) && sameFiles(was.files, now.files);
}

/** The resources that change in some further way in an older cluster that has every API. Undefined if that fails. */
async function changedElsewhere(compute: Compute, render: Render, pair: Pair): Promise<string[] | undefined> {
  if (!pair.some(({ chart }) => CAPABILITIES.test(codeOf(chart)))) return [];
  const elsewhere = (release: Release, kubeVersion: string | undefined): Release => ({
    ...release,
    kubeVersion: release.kubeVersion ?? kubeVersion,
    chart: release.apiVersions?.length
      ? release.chart
      : { ...release.chart, files: withTemplates(release.chart.files, (code) => code.replace(HAS_API, 'ne "?"')) },
  });
  // A chart may refuse the older version.
  for (const version of [OLDER_KUBERNETES, undefined]) {
    const texts = await Promise.all([...pair, ...pair.map((it) => elsewhere(it, version))].map(render));
    if (texts.every((text) => text !== undefined)) return compute(furtherChanges, texts);
  }
  return undefined;
}

/** The resources with a change between the last two texts whose like the first two lack. A new label on all has its like. */
export function furtherChanges(texts: readonly string[]): string[] {
  const [was = [], now = [], wasThere = [], nowThere = []] = texts.map((text) =>
    builtResources(text).flatMap((resource) => fieldsIn(resource, identityLabel(identityOf(resource)))),
  );
  const further = (there: Field[], otherThere: Field[], here: Field[], otherHere: Field[]): string[] => {
    const shown = new Set(without(here, otherHere).map(({ setting }) => setting));
    return without(there, otherThere).flatMap(({ resource, setting }) => (shown.has(setting) ? [] : resource));
  };
  return [...new Set([...further(nowThere, wasThere, now, was), ...further(wasThere, nowThere, was, now)])];
}

interface Field {
  readonly resource: string;
  /** With no index of a list, since one new item moves all that follow. */
  readonly path: string;
  /** Its last key and its value. */
  readonly setting: string;
}

function fieldsIn(value: Value, resource: string, path: readonly string[] = []): Field[] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsIn(item, resource, path));
  if (isMap(value)) return Object.entries(value).flatMap(([key, child]) => fieldsIn(child, resource, [...path, key]));
  return [{ resource, path: path.join('.'), setting: `${path.at(-1)} ${JSON.stringify(value)}` }];
}

function without(fields: readonly Field[], others: readonly Field[]): Field[] {
  const keyOf = ({ resource, path, setting }: Field): string => `${resource} ${path} ${setting}`;
  const left = new Map<string, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return fields.filter((field) => {
    const count = left.get(keyOf(field)) ?? 0;
    left.set(keyOf(field), count - 1);
    return count <= 0;
  });
}

/** The changed values and templates that meet an answer of the cluster, and whose undoing leaves the output as it is. */
async function unseenEdits(render: Render, [was, now]: Pair, asks: (code: string) => boolean): Promise<string[]> {
  if (![was, now].some(({ chart }) => asks(codeOf(chart)))) return [];
  const blocks = [was, now].flatMap((release) => blocksAround(release, asks));
  const read = blocks.flatMap(({ text }) =>
    [...codeIn(text).matchAll(/\.Values\b((?:\.\w+)*)/g)].map(([, keys = '']) => keys.split('.').slice(1)),
  );
  // A subchart's values lie under its name.
  const isRead = (path: readonly string[]): boolean =>
    [path, path.slice(1)].some(
      (own) => own.length > 0 && read.some((keys) => keys.slice(0, own.length).every((it, at) => it === own[at])),
    );
  const [old, set] = [was, now].map((it) => mergeValues(defaultsOf(it.chart.files), valuesOfRelease(it)));
  const own = valuesOfRelease(now);
  const withValues = (values: ValueMap): Release => ({ ...now, parameters: [], values: [stringifyYaml(values)] });
  const undone = new Map<string, () => Release>();
  for (const { path } of [old, set].flatMap((values) => leavesOf(values ?? {})))
    if (!sameValue(valueAt(old, path), valueAt(set, path)) && isRead(path))
      undone.set(`\`${formatPath(path)}\``, () =>
        withValues(mapAt(withField(own, path, valueAt(old, path) ?? null)) ?? {}),
      );
  const [older, newer] = [was, now].map(({ chart }) => new Map(templatesIn(chart.files)));
  for (const { path } of blocks)
    if (older?.get(path) !== newer?.get(path))
      undone.set(path, () => ({
        ...now,
        chart: { ...now.chart, files: withTexts(now.chart.files, [[path, older?.get(path) ?? '']]) },
      }));
  if (undone.size === 0) return [];
  const whole = await render(now);
  const unseen = [...undone].map(async ([name, undo], at) =>
    at >= MOST_TRIED || (await render(undo())) === whole ? name : [],
  );
  return (await Promise.all(unseen)).flat();
}

interface Block {
  readonly path: string;
  readonly text: string;
  readonly name: string | undefined;
  readonly includes: readonly string[];
}

/** The templates and definitions that ask, those that include one of them, and all that these include. */
function blocksAround({ chart }: Release, asks: (code: string) => boolean): Block[] {
  const all = templatesIn(chart.files).flatMap(([path, whole]) =>
    whole.split(/(?=\{\{-?\s*define\s)/).map((text) => ({
      path,
      text,
      name: /^\{\{-?\s*define\s+"([^"]*)"/.exec(text)?.[1],
      includes: [...text.matchAll(/\b(?:include|template)\s+"([^"]*)"/g)].map(([, name = '']) => name),
    })),
  );
  const found = new Set(all.filter(({ text }) => asks(codeIn(text))));
  for (const { name } of found) for (const it of all) if (name && it.includes.includes(name)) found.add(it);
  for (const { includes } of found) for (const it of all) if (it.name && includes.includes(it.name)) found.add(it);
  return [...found];
}
