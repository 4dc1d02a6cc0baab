import { isKustomizationPath, VerandaError } from '@veranda/krm';
import { type BuildFailure, NOT_INSTALLED, placeOf } from '@veranda/kustomize';
import type { Revision } from '../catalog/revision';
import type { Waiver } from '../control/waivers';
import type { Check } from '../review/checks';
import type { Services } from '../services';
import { countOf } from '../words';
import { inspectRevision, type PatchState } from './patches';

/** The name under which a build that cannot run here is waived. */
const KUSTOMIZE = 'kustomize';
const CANNOT_RUN_HERE = [NOT_INSTALLED, 'helm-off', 'plugins-off'];

/** The name to waive if a failure is no fault of the package: it may well build where it is deployed. */
export function waiverNameFor({ code }: Pick<BuildFailure, 'code'>): string | undefined {
  return CANNOT_RUN_HERE.includes(code) ? KUSTOMIZE : undefined;
}

/** None for a package that has no kustomization. */
export async function manifestChecks(services: Services, revision: Revision): Promise<Check[]> {
  if (![...(await revision.files()).keys()].some(isKustomizationPath)) return [];
  const waiver = (await services.waivers.applyingTo(revision.id)).find((one) => one.function === KUSTOMIZE);
  try {
    const { overlays, failures, patchCount, patches, notes } = await inspectRevision(services, revision, 'conflicts');
    const build = buildCheck(overlays, failures, waiver);
    return patchCount > 0 ? [build, patchesCheck(patches, notes)] : [build];
  } catch (error) {
    if (!(error instanceof VerandaError)) throw error;
    return [buildCheck(1, [{ overlay: '', code: error.code, message: error.message, byPatch: false }], waiver)];
  }
}

function buildCheck(overlays: number, failures: readonly BuildFailure[], waiver: Waiver | undefined): Check {
  const details = failures.map(
    ({ overlay, message, byPatch }) => `${overlay && `${overlay}: `}${byPatch ? 'A patch does not apply.' : message}`,
  );
  const check = (passed: boolean, summary: string): Check => ({ name: 'build', passed, summary, details });
  if (failures.length === 0)
    return check(true, overlays > 1 ? `All ${overlays} overlays build` : 'Kustomize builds it');
  if (!failures.every(waiverNameFor)) return check(false, 'The build fails');
  if (!waiver) return check(false, 'The build is incomplete');
  return { ...check(true, 'The build is waived'), details: [...details, waivedBy(waiver)] };
}

function patchesCheck(patches: readonly PatchState[], notes: readonly string[]): Check {
  const describe = ({ finding, waiver }: PatchState): string => {
    const { file, line } = placeOf(finding);
    return `${file}:${line}: ${finding.summary}.${waiver ? ` ${waivedBy(waiver)}` : ''}`;
  };
  const open = patches.filter(({ isOpen }) => isOpen);
  const waived = patches.filter(({ waiver }) => waiver);
  const conflicts = countOf(open.length, 'patch conflict');
  const allApply = patches.every(({ finding }) => finding.status === 'applies');
  return {
    name: 'patches',
    passed: open.length === 0,
    summary: open.length > 0 ? conflicts : allApply ? 'Every patch applies' : 'No open patch conflicts',
    details: [...open.map(describe), ...waived.map(describe), ...notes],
  };
}

function waivedBy({ by, reason }: Waiver): string {
  return `Waived by ${by.name}: ${reason}`;
}
