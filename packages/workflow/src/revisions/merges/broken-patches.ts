import { isKustomizationPath, VerandaError } from '@veranda/krm';
import { isConflict, placeOf, waiverNameOf } from '@veranda/kustomize';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import type { BuildDeps } from '../../checks/output/manifests';
import { renderAs } from '../../checks/output/rendering';
import type { UpgradePlan } from './upgrade';

/** A patch that no longer applies as it did, or another reason for which the build fails. */
export interface Breakage {
  readonly file: string;
  readonly line: number | null;
  readonly summary: string;
}

/** What kustomize says of a planned upgrade, with the local side at every conflict. */
export async function breakagesOf(deps: BuildDeps, local: Revision, plan: UpgradePlan): Promise<Breakage[]> {
  if (plan.refusal !== undefined || ![...plan.files.keys()].some(isKustomizationPath)) return [];
  const [{ files }, before, waivers] = await Promise.all([
    renderAs(deps, local.id, plan.files),
    readContent(local),
    deps.waivers.applyingTo(local.id),
  ]);
  const { builder, fetching } = deps.builders.toolsFor(deps, local);
  try {
    const { findings, failures } = await builder.kustomize.inspect(files, {
      ...fetching,
      scope: 'conflicts',
      earlier: async () => [before.files],
    });
    const patches = findings.filter(
      (finding) => isConflict(finding) && !waivers.some((waiver) => waiver.function === waiverNameOf(finding)),
    );
    return [
      ...patches.map((finding) => ({
        file: placeOf(finding).file,
        line: placeOf(finding).line,
        summary: finding.summary,
      })),
      ...failures
        .filter(({ byPatch }) => !byPatch)
        .map(({ overlay, message }) => ({ file: overlay || '.', line: null, summary: message })),
    ];
  } catch (error) {
    if (!(error instanceof VerandaError)) throw error;
    return [{ file: '.', line: null, summary: error.message }];
  }
}
