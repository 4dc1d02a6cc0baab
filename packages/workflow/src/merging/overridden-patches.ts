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
import { addressesIn } from '@veranda/kustomize';
import {
  type Address,
  addressFollower,
  type ChangedField,
  type Editor,
  mapSides,
  mergePackages,
  otherThan,
  type PathStep,
  readField,
  type Sides,
} from '@veranda/merge';
import { alignedOutput } from './aligned-outputs';
import { BuiltChange } from './built-change';
import { asBuilt, isFromElsewhere, outputAsFiles, steeringFiles } from './built-sources';
import { peopleIn } from './find-overwrites';
import { type OpenMerge, spansSites } from './merge-record';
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
      if (!atBest) continue;
      const change = new BuiltChange(built, side, [merged, atBest], within(sources[side]));
      const leftOut = spansSites(merge.kind) ? [] : change.leftOut();
      // A patch whose target is gone from its file or its remote base is a conflict of its own, with its own repairs.
      const lacksTarget = leftOut.length > 0 && (await mayLackRemoteTarget(within(sources[side]), within(files)));
      const lost = [
        ...change.overridden(seesPins).filter(({ after }) => !hitsAnotherItem(after, built[side], merged)),
        ...leftOut.filter(({ after }) =>
          isFromElsewhere(after.file) ? !lacksTarget : readField(files, { ...after, path: [] }).present,
        ),
      ];
      found.push(...lost.map((field) => overwriteAt(field, built, side, merged, overlay)));
    }
  }
  // Keeping one side's value takes the other's away, which is what was chosen.
  const asked = new Set(
    merge.overwrites.flatMap((it) => [it.overlay, ...(it.alike ?? [])].map((overlay) => placeOf(it, it.side, overlay))),
  );
  const fresh = found.filter((it) => !asked.has(placeOf(it, otherThan(it.side), it.overlay)));
  return acrossOverlays(fresh);
}

/** Whether the remote bases are other ones now, and no patch could have taken a resource out of them. */
async function mayLackRemoteTarget(own: Files, merged: Files): Promise<boolean> {
  const deletes = (path: string): boolean => /\$patch\W+delete/.test(textOf(merged.get(path)) ?? '');
  return !sameValue(await addressesIn(own), await addressesIn(merged)) && !steeringFiles(merged).some(deletes);
}

/** What a chart or a declared target deploys on each side of a merge, and after it. */
export interface TargetOutputs {
  readonly name: string;
  readonly target: NonNullable<Overwrite['target']>;
  readonly sides: Sides<string>;
  /** The first is as the draft has it. */
  readonly results: readonly string[];
}

/** The same for such a target. */
export function overriddenInTarget(
  { name, target, sides, results }: TargetOutputs,
  kind: OpenMerge['kind'],
): Overwrite[] {
  const aligned = (output: string): string => (spansSites(kind) ? alignedOutput(output, results[0] ?? '') : output);
  const built = mapSides(sides, (output) => outputAsFiles(aligned(output), target.path));
  const after = [...new Set(results)].map((output) => outputAsFiles(output, target.path));
  return (['local', 'upstream'] as const).flatMap((side) => {
    const change = new BuiltChange(built, side, after);
    // Two sites may deploy different resources on purpose.
    return [...change.overridden(true), ...(spansSites(kind) ? [] : change.leftOut())].map((field) => ({
      ...overwriteAt(field, built, side, after[0] ?? new Map(), name),
      function: `the build of ${name}`,
      target,
    }));
  });
}

/** Without the resource, which an overlay may have given another namespace. */
function placeOf({ subject: { file, path } }: Overwrite, side: Editor, overlay: string | undefined): string {
  return JSON.stringify([file, path, side, overlay]);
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
  for (const step of field === undefined ? [] : address.path.toReversed()) field = around(field ?? null, step);
  const { apiVersion = null, kind = null } = whole;
  const names = Object.entries(mapAt(whole, 'metadata') ?? {}).filter(([key]) => key === 'name' || key === 'namespace');
  const { metadata: _own, ...body } = mapAt(field) ?? {};
  const metadata = { ...Object.fromEntries(names), ...mapAt(field, 'metadata') };
  return filesFromTexts({ [address.file]: stringifyYaml({ apiVersion, kind, metadata, ...body }) });
}

/** The least that holds a value at a step. An entry that goes by its position keeps that, after empty ones. */
function around(inner: Value, step: PathStep): Value {
  if (typeof step === 'string') return { [step]: inner };
  if (typeof step.index === 'number' && Object.keys(step).length === 1)
    return [...Array.from({ length: step.index }, () => ({})), inner];
  return [isMap(inner) ? { ...step, ...inner } : inner];
}
