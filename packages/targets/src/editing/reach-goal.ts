import {
  type FieldPath,
  type Files,
  formatPath,
  identityLabel,
  identityOf,
  isKustomizationPath,
  isScalar,
  parseDocument,
  textOf,
  VerandaError,
  valueAt,
} from '@veranda/krm';
import { impactOf, reachOf } from '../impact/impact';
import { objectsOf } from '../output/output';
import type { Target } from '../target';
import { Experiment, type Texts } from './field';
import { type Distance, distanceOf, type Goal } from './goal';
import { kinOf, readersOf } from './kin';
import { likelyOrigins, replacing } from './origins';
import { onePatchFor, overlayEdits, pieceFor, type Wish } from './overlay-edits';

/** How far an edit may go. */
export interface Bounds {
  readonly all: readonly Target[];
  /** The names of the targets that may change. */
  readonly allowed: ReadonlySet<string>;
  mayWrite(path: string, before: string, after: string): boolean;
  /** Whether a field may change besides, since one value may fill several. */
  tolerates(path: FieldPath): boolean;
  /** Ways to make the whole edit at once, such as an entry of the kustomization. */
  ways(target: Target, files: Files): Promise<Texts[]>;
}

interface Progress extends Distance {
  readonly experiment: Experiment;
  readonly texts: Texts;
}

/** Each costs a build. */
const MOST_TRIED = 12;
const MOST_STEPS = 50;

/** The edit after which a target builds as its goal says, field by field. Each way is built before it counts. */
export async function reachGoal(
  experiment: Experiment,
  goal: Goal,
  bounds: Bounds,
): Promise<Pick<Progress, 'texts' | 'strays'>> {
  let state: Progress = { experiment, texts: {}, ...distanceOf(goal, objectsOf(await experiment.target.build())) };
  for (let steps = 0; state.open[0]; steps++) {
    if (steps === MOST_STEPS)
      throw refusal(`This would take over ${MOST_STEPS} patches or values. Edit its files by hand.`);
    state = await advance(state, state.open[0], goal, bounds);
  }
  return { texts: state.texts, strays: state.strays };
}

async function advance(state: Progress, wish: Wish, goal: Goal, bounds: Bounds): Promise<Progress> {
  const { experiment } = state;
  const { index, target } = experiment;
  const files = await experiment.files();
  const readers = readersOf(bounds.all);
  const othersIn = (texts: Texts): string[] =>
    Object.keys(texts).flatMap((path) =>
      (readers.get(path) ?? []).map(({ name }) => name).filter((name) => !bounds.allowed.has(name)),
    );
  const isWritable = (texts: Texts): boolean =>
    Object.entries(texts).every(([path, text]) => bounds.mayWrite(path, textOf(files.get(path)) ?? '', text));
  // Only among objects that declare targets can a file reach one that does not list it.
  const mayReachFurther =
    target.declaration || bounds.all.some(({ declaration }) => declaration?.by.name === target.name);
  let tried = 0;
  let obstacle: string | undefined;
  let hint: string | undefined;
  let broad: Progress | undefined;
  for await (const texts of waysFor(state, wish, files, bounds)) {
    const [sharer] = othersIn(texts);
    if (sharer) hint ??= `It may be set in a file that ${sharer} also reads. Select that too, or edit it by hand.`;
    if (sharer || !isWritable(texts)) continue;
    if (++tried > MOST_TRIED) break;
    const after = await experiment.with(texts);
    const edited = await after.find(target.name);
    const output = await edited?.build();
    if (!edited || output?.text === undefined) continue;
    const distance = distanceOf(goal, objectsOf(output));
    if (distance.open.length >= state.open.length) continue;
    const stray = distance.strays.find(({ path }) => path.length === 0 || !bounds.tolerates(path));
    const reach = mayReachFurther ? await reachOf(index, after) : [];
    const [other] = await impactOf(
      index.builder.compute,
      reach.filter((it) => !bounds.allowed.has(it.target.name)),
    );
    if (other) obstacle ??= `Where it is set, it would also change ${other.target.name}. Select that too.`;
    else if (stray) obstacle ??= `Where it is set, it would also change ${describeField(stray)}.`;
    else {
      const next = { experiment: new Experiment(after, edited), texts: { ...state.texts, ...texts }, ...distance };
      if (distance.strays.length <= state.strays.length) return next;
      broad ??= next;
    }
  }
  if (broad) return broad;
  throw refusal(
    `No patch or value was found that changes ${describeField(wish)} here alone. ${obstacle ?? hint ?? 'Edit its files by hand.'}`,
  );
}

/** The line that sets it in the target's own files, then an addition to those, and last a file that it shares. */
async function* waysFor(
  { experiment, open }: Progress,
  wish: Wish,
  files: Files,
  bounds: Bounds,
): AsyncGenerator<Texts> {
  const { target } = experiment;
  const [kin, readers] = [kinOf(bounds.all, [target]), readersOf(bounds.all)];
  const isOwn = (path: string): boolean => (readers.get(path) ?? []).every(({ name }) => kin.has(name));
  const areOwn = (texts: Texts): boolean => Object.keys(texts).every(isOwn);
  const among = (own: boolean): Files => new Map([...files].filter(([path]) => isOwn(path) === own));
  const whole = await bounds.ways(target, files);
  // A folder of manifests is its own output, so the edit fits its files as it is.
  if (target.kind === 'manifests' || target.kind === 'kpt') yield* whole.splice(0);
  if (wish.path.length === 0) return;
  yield* await atOrigins(experiment, among(true), wish);
  const alike = open.filter(({ resource, path }) => resource === wish.resource && path.at(-1) !== 'image');
  const single = await overlayEdits(target, files, wish);
  const isInKustomization = (texts: Texts): number => Number(Object.keys(texts).some(isKustomizationPath));
  // An entry of `images` is smaller than a patch. A chart's image belongs in its values.
  if (wish.path.at(-1) === 'image' && (await target.build()).releases.length === 0)
    single.sort((a, b) => isInKustomization(b) - isInKustomization(a));
  const additions = [
    ...whole,
    ...(alike.length > 1 ? onePatchFor(files, target.path, wish.resource, alike) : []),
    ...single,
  ];
  yield* additions.filter(areOwn);
  yield* await atOrigins(experiment, among(false), wish);
  yield* additions.filter((texts) => !areOwn(texts));
}

async function atOrigins({ index }: Experiment, files: Files, { resource, path, value }: Wish): Promise<Texts[]> {
  const old = valueAt(resource, path);
  if (!isScalar(old) || !isScalar(value) || value === null) return [];
  const origins = await index.builder.compute(likelyOrigins, files, { resource, path, value: old });
  const ways = origins.flatMap((origin) => {
    const piece = pieceFor(String(old), origin.text, String(value));
    if (piece === undefined) return [];
    const isQuoted = /["']/.test(textOf(files.get(origin.file))?.[origin.offset - 1] ?? '');
    const needsQuotes = typeof value === 'string' && !isQuoted && parseDocument(piece).value !== piece;
    return [...(needsQuotes ? [JSON.stringify(piece)] : []), piece].map((text) => replacing(files, origin, text));
  });
  return ways.slice(0, MOST_TRIED / 3);
}

export function describeField({ resource, path }: Pick<Wish, 'resource' | 'path'>): string {
  return [formatPath(path), identityLabel(identityOf(resource))].filter(Boolean).join(' of ');
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'cannot-edit', message);
}
