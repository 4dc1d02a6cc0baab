import { type Files, isKptfilePath, sameFile, sameValue } from '@veranda/krm';
import { type Address, addressFollower, diffPackages, type Editor, otherThan, readField } from '@veranda/merge';
import { isName } from './built-change';
import { asBuilt, steeringFiles } from './built-sources';
import { findOverwrites, peopleIn } from './find-overwrites';
import type { OpenMerge } from './merge-record';
import { builderOf, type OverlayAtStake, overlaysAtStake } from './overlays-at-stake';
import { findOverriddenPatches } from './overridden-patches';
import { acrossOverlays, type Overwrite, withNewOverwrites } from './overwrite';
import type { MergeTools } from './tools';

/** The values of one side that the other's kustomizations override. `files` are the merge's outcome, rendered. */
export async function findBuiltOverwrites(tools: MergeTools, merge: OpenMerge, files: Files): Promise<Overwrite[]> {
  return withNewOverwrites(
    await findOverriddenEdits(tools, merge, files),
    await findOverriddenPatches(tools, merge, files),
  );
}

/**
 * The edits to resources that one side deployed as they were written, and that the other side's patch or kustomization
 * now overrides or leaves out.
 */
async function findOverriddenEdits(tools: MergeTools, merge: OpenMerge, files: Files): Promise<Overwrite[]> {
  const { sources } = merge;
  const steering = new Set(steeringFiles(files));
  // A build costs a process, and a rollout would pay that at every site.
  const exposed = peopleIn(merge).filter(
    (side) =>
      [...steering].some((path) => !sameFile(files.get(path), sources[side].get(path))) &&
      diffPackages(sources.base, sources[side]).some(({ file }) => !isKptfilePath(file) && !steering.has(file)),
  );
  if (exposed.length === 0) return [];

  const found: Overwrite[] = [];
  for (const atStake of await overlaysAtStake(merge, files)) {
    const [{ overlay }, input] = [atStake, atStake.within(files)];
    const built = await asBuilt(tools, input, overlay);
    if (!built) continue;
    const run = { status: 'clean', input, files: built, problems: [], steps: [], origins: [] } as const;
    const { overwrites } = await findOverwrites(tools.render, merge, run);
    for (const side of exposed) {
      const suspects = overwrites.filter((overwrite) => overwrite.side === side && !isRenamedReference(overwrite));
      if (suspects.length === 0) continue;
      const wasDeployed = await deployedBy(tools, merge, side, input, atStake);
      for (const suspect of suspects.filter(({ addresses }) => wasDeployed(addresses[side])))
        found.push({ ...suspect, function: builderOf(overlay), setters: [], overlay });
    }
  }
  return acrossOverlays(found);
}

/** Whether a build leaves a field as it is written. Of a whole resource, it need only hold it. */
export function isBuiltAsWritten(files: Files, built: Files, address: Address, builtAt = address): boolean {
  const [written, deployed] = [readField(files, address), readField(built, builtAt)];
  return address.path.length === 0 ? written.present === deployed.present : sameValue(written.value, deployed.value);
}

async function deployedBy(
  tools: MergeTools,
  { sources }: OpenMerge,
  side: Editor,
  merged: Files,
  { overlay, within, isAlone }: OverlayAtStake,
): Promise<(address: Address) => boolean> {
  const own = within(sources[side]);
  // Without a kustomization, it deployed every file.
  const built = isAlone && steeringFiles(own).length === 0 ? own : await asBuilt(tools, own, overlay);
  const follow = addressFollower(merged, own);
  return (address) => {
    const counterpart = follow(address);
    return built !== undefined && counterpart !== undefined && isBuiltAsWritten(own, built, counterpart);
  };
}

/** A prefix, suffix or hash on a name that points at another resource keeps it pointing there. */
function isRenamedReference({ sources, addresses, side }: Overwrite): boolean {
  const [written, built] = [side, otherThan(side)].map((one) => readField(sources[one], addresses[one]).value);
  return isName(addresses[side]) && typeof written === 'string' && typeof built === 'string' && built.includes(written);
}
