import type { Files } from '@veranda/krm';
import { type OutputFinding, validatePackage } from '@veranda/render';
import type { BuildSubject } from '../../targets/build-tools';
import type { BuildDeps } from '../output/manifests';
import { builtOutput, overlaysToValidate } from './built-outputs';
import { goneFrom, type Output } from './introduced';

/** What a package deploys after a change. */
interface Outputs {
  readonly plain: Output;
  readonly overlays: readonly string[];
}

/**
 * What was wrong with an output in the published files. It inherits from the overlays that are gone, and a new overlay
 * from the resources that are no longer deployed as they are written, so that rearranging a package introduces nothing.
 */
export async function earlierFindings(
  deps: BuildDeps,
  owner: BuildSubject,
  published: Files,
  { overlay }: Output,
  now: Outputs,
): Promise<readonly OutputFinding[]> {
  const findingsOf = async (folder: string): Promise<readonly OutputFinding[]> => {
    const built = await builtOutput(deps, owner, published, folder);
    return 'findings' in built ? built.findings : [];
  };
  const overlays = await overlaysToValidate(published);
  if (overlay !== null && overlays.includes(overlay)) return findingsOf(overlay);
  const inherited = await Promise.all(overlays.filter((folder) => !now.overlays.includes(folder)).map(findingsOf));
  const plain = await deps.compute(validatePackage, published);
  return [...(overlay === null ? plain : await goneFrom(now.plain, plain)), ...inherited.flat()];
}
