import {
  type Files,
  filesFromTexts,
  isMap,
  KPTFILE,
  mapAt,
  parseDocument,
  sameFile,
  sameValue,
  stringifyYaml,
  textOf,
  type Value,
} from '@veranda/krm';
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
import { asBuilt, isFromElsewhere, outputAsFiles, steeringFiles } from './built-sources';
import { peopleIn } from './find-overwrites';
import type { OpenMerge } from './merge-record';
import { hasMutators } from './moot-conflicts';
import { mergedOf } from './open-merge';
import { builderOf, overlaysAtStake } from './overlays-at-stake';
import { acrossOverlays, type Overwrite, onlyFiles } from './overwrite';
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
  if (files.has(KPTFILE) ? !steers('local') || !steers('upstream') : !steers('local') && !steers('upstream')) return [];

  const isDisputed = mergedOf(merge).conflicts.some(({ file }) => steering.includes(file));
  const preferring = (prefer: Editor): Files => mergePackages(sources, { prefer }).files;
  const best = isDisputed ? { local: preferring('local'), upstream: preferring('upstream') } : undefined;
  // A remedy or a pipeline takes values back too, and has been asked about.
  const seesPins = merge.overwrites.length === 0 && !hasMutators(files);
  const found: Overwrite[] = [];
  for (const { overlay, within } of await overlaysAtStake(merge, files)) {
    const build = (own: Files): Promise<Files | undefined> => asBuilt(tools, within(own), overlay, true);
    const [base, upstream, local, merged] = await Promise.all(
      [sources.base, sources.upstream, sources.local, files].map(build),
    );
    if (!base || !upstream || !local || !merged) continue;
    const built = { base, upstream, local };
    for (const side of peopleIn(merge)) {
      // What a side loses by an ordinary conflict is asked there.
      const atBest = best ? await build(best[side]) : merged;
      const lost = atBest ? lostFields(built, side, within(sources[side]), [merged, atBest], seesPins) : [];
      for (const field of lost)
        if (!hitsAnotherItem(field.after, built[side], merged))
          found.push(overwriteAt(field, built, side, merged, overlay));
    }
  }
  // Keeping one side's value takes the other's away, which is what was chosen.
  const asked = new Set(
    merge.overwrites.flatMap((it) => [it.overlay, ...(it.alike ?? [])].map((overlay) => placeOf(it, it.side, overlay))),
  );
  const fresh = found.filter((it) => !asked.has(placeOf(it, otherThan(it.side), it.overlay)));
  return acrossOverlays(fresh);
}

/** The same for a chart or a declared target. `results` are its outputs after the merge, the first as the draft has it. */
export function overriddenInTarget(
  name: string,
  target: Overwrite['target'],
  outputs: Sides<string>,
  results: readonly string[],
): Overwrite[] {
  const built = mapSides(outputs, (output) => outputAsFiles(output, name));
  const after = [...new Set(results)].map((output) => outputAsFiles(output, name));
  return (['local', 'upstream'] as const).flatMap((side) =>
    lostFields(built, side, new Map(), after, true).map((field) => ({
      ...overwriteAt(field, built, side, after[0] ?? new Map(), name),
      function: `the build of ${name}`,
      target,
    })),
  );
}

/** Without the resource, which an overlay may have given another namespace. */
function placeOf({ subject: { file, path } }: Overwrite, side: Editor, overlay: string | undefined): string {
  return JSON.stringify([file, path, side, overlay]);
}

/**
 * The built fields that `side` changed by a patch, and in which each result has the other's value. With `seesPins` that
 * may be the old one, as when the other's new patch repeats it.
 */
function lostFields(
  built: Sides<Files>,
  side: Editor,
  written: Files,
  results: readonly Files[],
  seesPins: boolean,
): ChangedField[] {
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
    if (!isPatched || !toResult(after)) return false;
    return (
      ![wanted, ...(seesPins ? [] : [was])].some((value) => sameValue(value, theirs)) &&
      inResults.every((read) => sameValue(read(after), theirs))
    );
  });
}

/** A patch by position whose list item has moved is a conflict of its own, with its own repairs. */
function hitsAnotherItem(address: Address, own: Files, merged: Files): boolean {
  const { at, value } = readField(own, address);
  const followed = addressFollower(own, merged)(address) ?? address;
  const path = at.map((step) => (typeof step === 'number' ? { index: step } : step));
  return sameValue(readField(merged, { ...followed, path }).value, value);
}

function overwriteAt(
  { before, after }: ChangedField,
  built: Sides<Files>,
  side: Editor,
  merged: Files,
  overlay: string,
): Overwrite {
  const address = addressFollower(built[side], merged)(after) ?? after;
  const addresses = { base: before, upstream: address, local: address, [side]: after };
  return {
    subject: subjectOf(address),
    side,
    function: builderOf(overlay),
    overlay,
    setters: [],
    isPatched: true,
    sources: mapSides({ ...built, [otherThan(side)]: merged }, (files, name) =>
      isFromElsewhere(addresses[name].file)
        ? onlyField(files, addresses[name])
        : onlyFiles(files, [addresses[name].file]),
    ),
    addresses,
    resolution: null,
    edit: null,
  };
}

/** The merge is stored with the draft, whose readers may not be allowed the rest of a resource from elsewhere. */
function onlyField(files: Files, address: Address): Files {
  const whole = parseDocument(textOf(files.get(address.file)) ?? '').value;
  if (!isMap(whole)) return new Map();
  let field = readField(files, address).value;
  for (const step of field === undefined ? [] : address.path.toReversed()) {
    const inner = field ?? null;
    field = typeof step === 'string' ? { [step]: inner } : [isMap(inner) ? { ...step, ...inner } : inner];
  }
  const { apiVersion = null, kind = null } = whole;
  const names = Object.entries(mapAt(whole, 'metadata') ?? {}).filter(([key]) => key === 'name' || key === 'namespace');
  const metadata = { ...Object.fromEntries(names), ...mapAt(field, 'metadata') };
  return filesFromTexts({ [address.file]: stringifyYaml({ apiVersion, kind, ...mapAt(field), metadata }) });
}
