import type { Files } from '@veranda/krm';
import { type Content, changedFields, otherThan, readField, subjectKey, writeField } from '@veranda/merge';
import { isChecksum } from './built-change';
import { isBuiltAsWritten } from './built-overwrites';
import { asBuilt, outputAsFiles, steeringFiles } from './built-sources';
import { editSurvives } from './hand-edits';
import type { OpenMerge } from './merge-record';
import { type OverlayAtStake, overlaysAtStake } from './overlays-at-stake';
import type { Overwrite } from './overwrite';
import { runMutators } from './pipeline-run';
import type { Remedy } from './remedies';
import { overlap, subjectOf } from './subjects';
import { listing, reverts, type TakeBack, trimmings } from './take-backs';
import type { MergeTools } from './tools';

/** The ways to make each overlay of an overwrite build `content` as it is written. */
export async function* builtRemediesFor(
  tools: MergeTools,
  draft: Files,
  merge: OpenMerge,
  overwrite: Overwrite,
  content: Content,
): AsyncGenerator<Remedy> {
  const { overlay = '', alike = [], side } = overwrite;
  const atStake = new Map((await overlaysAtStake(merge, draft)).map((it) => [it.overlay, it]));
  const waysIn = (files: Files, folder: string): AsyncGenerator<Remedy> => {
    const one = atStake.get(folder) ?? { overlay: folder, within: (all: Files): Files => all };
    return remediesIn(tools, files, merge.sources[side], overwrite, content, one);
  };
  const inAll = async (first: Remedy): Promise<Remedy | undefined> => {
    const steps = [first];
    for (const other of alike) {
      const { done, value } = await waysIn(steps.at(-1)?.files ?? draft, other).next();
      if (done) return undefined;
      steps.push(value);
    }
    const [{ kind, label } = first, ...more] = steps.filter((step) => step.kind !== null);
    return {
      kind: more.some((step) => step.kind === 'drop') ? 'drop' : kind,
      label: more.length === 0 ? label : `${label}, and the like in ${more.length} more`,
      files: steps.at(-1)?.files ?? draft,
      alsoChanges: [...new Map(steps.flatMap((it) => it.alsoChanges).map((it) => [subjectKey(it), it])).values()],
    };
  };
  for await (const first of waysIn(draft, overlay)) {
    const remedy = await inAll(first);
    if (remedy) yield remedy;
  }
}

/** `own` is the package as the person's side had it. */
async function* remediesIn(
  tools: MergeTools,
  draft: Files,
  own: Files,
  { sources, addresses, side, isPatched, target }: Overwrite,
  content: Content,
  { overlay, within }: Omit<OverlayAtStake, 'isAlone'>,
): AsyncGenerator<Remedy> {
  const address = addresses[side];
  // A target's output may name the resource otherwise than the side's does, as another environment would.
  const builtAt = target ? addresses[otherThan(side)] : address;
  const wanted = writeField(isPatched ? sources[side] : draft, address, content);
  // The resource stays as it is where a patch sets the value, since other overlays may build on it.
  const written = isPatched ? draft : wanted;
  const build = async (files: Files): Promise<Files | undefined> => {
    if (!target) return asBuilt(tools, (await runMutators(tools.render, within(files))).files, overlay, isPatched);
    const output = await tools.output(files, overlay, target.path);
    return output === undefined ? undefined : outputAsFiles(output, target.path);
  };
  const [was, now] = [readField(sources.base, addresses.base).value, readField(wanted, address).value];
  // The other side may have changed other lines of a text.
  const holds = (built: Files): boolean =>
    isBuiltAsWritten(wanted, built, address, builtAt) || editSurvives([was], now, readField(built, builtAt).value);
  const before = await build(written);
  if (!before) return;
  if (holds(before)) return yield { kind: null, label: 'Keep the value', files: written, alsoChanges: [] };

  const steering = target?.inputs ?? steeringFiles(within(written));
  const firstOf = async (takeBacks: readonly TakeBack[]): Promise<Remedy | undefined> => {
    let costly: Remedy | undefined;
    for (const { kind, label, files } of takeBacks) {
      const built = await build(files);
      if (!built || !holds(built)) continue;
      const alsoChanges = changedFields(before, built)
        .filter(({ after }) => !isChecksum(built, after))
        .map(({ after }) => subjectOf(after))
        .filter((change) => !steering.includes(change.file) && !overlap(change, builtAt));
      if (kind !== 'revert' || alsoChanges.length === 0) return { kind, label, files, alsoChanges };
      costly ??= { kind: 'drop', label, files, alsoChanges };
    }
    return costly;
  };
  const listed = address.path.length === 0 && (await firstOf(listing(written, overlay, address.file)));
  if (listed) yield listed;
  const reverted = await firstOf(reverts(written, own, steering));
  const trimmed = reverted?.kind !== 'revert' && (await firstOf(trimmings(written, own, steering, builtAt.path)));
  if (trimmed) yield trimmed;
  if (reverted && !(trimmed && trimmed.kind === 'drop')) yield reverted;
}
