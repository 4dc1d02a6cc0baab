import { VerandaError } from '@veranda/krm';
import type { Renderer } from '@veranda/render';
import { byResource, deployableFolders, renamedAs } from '@veranda/targets';
import { type Revision, requireKpt } from '../../catalog/revision';
import { secretsWith } from '../../catalog/revision-secrets';
import { type BuildDeps, outputOf } from '../../checks/output/manifests';
import { withPinnedBases } from '../../files/pinned-bases';
import { plainFiles } from '../../files/plain-files';
import { type FoundSecrets, NO_SECRETS } from '../../secrets/find-secrets';
import { type CompareDeps, type Comparison, comparisonOf, referenceFor } from './compare';

/** Each resource is a file of its own. */
export interface BuildComparison extends Omit<Comparison, 'against'> {
  readonly folder: string;
  /** Why there is nothing to compare. */
  readonly failure: string | undefined;
}

/** How the output of each overlay differs. A package without kustomizations has none: its files are its output. */
export async function compareBuilds(
  deps: BuildDeps & CompareDeps,
  revision: Revision,
  against: string | undefined,
): Promise<{ against: string | undefined; overlays: BuildComparison[] }> {
  const reference = await referenceFor(deps, revision, against);
  requireKpt(revision);
  const lock = against === 'upstream' ? revision.upstreamLock : undefined;
  const after = plainFiles(await revision.files());
  const before = reference && lock ? withPinnedBases(reference.files, lock) : reference?.files;
  const sides = [plainFiles(before ?? new Map()), after];
  const overlays = await Promise.all(sides.map((files) => deps.compute(deployableFolders, files)));
  const folders = new Set(overlays.flat().flatMap(({ folder, required }) => (required ? [folder] : [])));
  const secrets = folders.size > 0 ? await secretsWith(deps.compute, revision, ...sides) : NO_SECRETS;

  const compare = async (folder: string): Promise<BuildComparison> => {
    const [was = '', now = ''] = await Promise.all(
      sides.map(async (files) => {
        const outcome = await outputOf(deps, revision, files, folder);
        return outcome instanceof VerandaError ? outcome : outcome.comparable;
      }),
    );
    const failed = (failure: string): BuildComparison => ({ folder, failure, files: [], changes: [] });
    if (now instanceof VerandaError) return failed(`It does not build. ${now.message}`);
    if (was instanceof VerandaError) return failed(`It did not build in ${reference?.label}. ${was.message}`);
    return {
      folder,
      failure: undefined,
      ...(await deps.compute(compareOutputs, deps.render, was, now, secrets)),
    };
  };
  return { against: reference?.label, overlays: await Promise.all([...folders].map(compare)) };
}

export function compareOutputs(
  render: Renderer,
  was: string,
  now: string,
  secrets: FoundSecrets,
): Promise<Omit<Comparison, 'against'>> {
  const resources = byResource(now);
  return comparisonOf(render, renamedAs(resources, byResource(was)), resources, secrets);
}
