import { type Files, sameFile, sameValue, type Value } from '@veranda/krm';
import { overlaysOf } from '@veranda/kustomize';
import {
  type Address,
  addressFollower,
  type ChangedField,
  changedFields,
  type Editor,
  mapSides,
  mergePackages,
  otherThan,
  readField,
  type Sides,
} from '@veranda/merge';
import { asBuilt, steeringFiles } from './built-sources';
import { peopleIn } from './find-overwrites';
import type { OpenMerge } from './merge-record';
import { mergedOf } from './open-merge';
import { idOf, type Overwrite, onlyFiles } from './overwrite';
import { subjectOf } from './subjects';
import type { MergeTools } from './tools';

/**
 * The values that one side set by a patch or a kustomization, and that one of the other side's now overrides. The two
 * edits lie in different places, so only their built output shows that they clash.
 */
export async function findOverriddenPatches(tools: MergeTools, merge: OpenMerge, files: Files): Promise<Overwrite[]> {
  const { sources } = merge;
  const steering = steeringFiles(files);
  const steers = (side: Editor): boolean =>
    steering.some((path) => !sameFile(sources.base.get(path), sources[side].get(path)));
  // Each build costs a process, and a rollout would pay that at every site.
  if (!steers('local') || !steers('upstream')) return [];

  const isDisputed = mergedOf(merge).conflicts.some(({ file }) => steering.includes(file));
  const found: Overwrite[] = [];
  for (const { folder: overlay } of (await overlaysOf(files)).filter(({ required }) => required)) {
    const build = (own: Files): Promise<Files | undefined> => asBuilt(tools, own, overlay);
    const [base, upstream, local, merged] = await Promise.all(
      [sources.base, sources.upstream, sources.local, files].map(build),
    );
    if (!base || !upstream || !local || !merged) continue;
    const built = { base, upstream, local };
    for (const side of peopleIn(merge)) {
      // What a side loses by an ordinary conflict is asked there.
      const atBest = isDisputed ? await build(mergePackages(sources, { prefer: side }).files) : merged;
      const lost = atBest ? lostFields(built, side, sources[side], [merged, atBest]) : [];
      found.push(...lost.map((field) => ({ ...overwriteAt(field, built, side, merged), overlay })));
    }
  }
  // Keeping one side's value takes the other's away, which is what was chosen.
  const asked = new Map(merge.overwrites.map((overwrite) => [idOf(overwrite), overwrite.side]));
  const fresh = found.filter((overwrite) => (asked.get(idOf(overwrite)) ?? overwrite.side) === overwrite.side);
  return [...new Map(fresh.map((overwrite) => [idOf(overwrite), overwrite])).values()];
}

/** The built fields that both sides changed in different ways, `side` by a patch, and in which each result has the other's value. */
function lostFields(built: Sides<Files>, side: Editor, written: Files, results: readonly Files[]): ChangedField[] {
  const own = built[side];
  const readerOf = (files: Files): ((address: Address) => Value | undefined) => {
    const follow = addressFollower(own, files);
    return (address) => readField(files, follow(address) ?? address).value;
  };
  const [inWritten, inOther, inResults] = [readerOf(written), readerOf(built[otherThan(side)]), results.map(readerOf)];
  const toResult = addressFollower(own, results[0] ?? own);
  return changedFields(built.base, own).filter(({ before, after }) => {
    const [was, wanted, theirs] = [readField(built.base, before).value, readField(own, after).value, inOther(after)];
    const isPatched = after.path.length > 0 && !sameValue(inWritten(after), wanted);
    // A patch whose target is gone is a conflict of its own.
    if (!isPatched || theirs === undefined || !toResult(after)) return false;
    return (
      ![was, wanted].some((value) => sameValue(value, theirs)) &&
      inResults.every((read) => sameValue(read(after), theirs))
    );
  });
}

function overwriteAt({ before, after }: ChangedField, built: Sides<Files>, side: Editor, merged: Files): Overwrite {
  const address = addressFollower(built[side], merged)(after) ?? after;
  const addresses = { base: before, upstream: address, local: address, [side]: after };
  return {
    subject: subjectOf(address),
    side,
    function: 'kustomize',
    setters: [],
    isPatched: true,
    sources: mapSides({ ...built, [otherThan(side)]: merged }, (files, name) =>
      onlyFiles(files, [addresses[name].file]),
    ),
    addresses,
    resolution: null,
    edit: null,
  };
}
