import { HELM_NOT_INSTALLED } from '@veranda/helm';
import { VerandaError } from '@veranda/krm';
import { type BuildFailure, NOT_INSTALLED } from '@veranda/kustomize';
import type { Finding } from '../validation/validation';
import { kustomizationOf } from '../validation/validation-problems';
import { type Check, type CheckOutcome, waivedBy } from './check';

/** The name under which a build that cannot run here is waived. */
const KUSTOMIZE = 'kustomize';
const CANNOT_RUN_HERE = [NOT_INSTALLED, HELM_NOT_INSTALLED, 'helm-off', 'plugins-off'];

/** The name to waive if a failure is no fault of the package: it may well build where it is deployed. */
export function waiverNameFor({ code }: Pick<BuildFailure, 'code'>): string | undefined {
  return CANNOT_RUN_HERE.includes(code) ? KUSTOMIZE : undefined;
}

export const buildCheck: Check = {
  name: 'build',
  holdsBack: 'proposing',
  needsKptfile: true,
  fault: { kind: 'build', reason: 'BuildFailed' },
  async run({ deps, revision, inspection }): Promise<CheckOutcome | undefined> {
    const found = await inspection();
    if (!found) return undefined;
    const { overlays, failures } =
      found instanceof VerandaError
        ? { overlays: 1, failures: [{ overlay: '', code: found.code, message: found.message, byPatch: false }] }
        : found;
    if (failures.length === 0)
      return { summary: overlays > 1 ? `All ${overlays} overlays build` : 'Kustomize builds it', findings: [] };
    const files = await revision.files();
    const findings = failures.map(({ overlay, code, message, byPatch }): Finding => {
      const words = byPatch ? 'A patch does not apply.' : message;
      const file = kustomizationOf(files, overlay);
      // The finding has its place, so the message need not begin with it too.
      const [place = '', line = 1] = (words.startsWith(`${file}:`) && /^.*?:(\d+): /.exec(words)) || [];
      return { code, severity: 'error', message: words.slice(place.length), file, line: Number(line), overlay };
    });
    if (!failures.every(waiverNameFor)) return { summary: 'The build fails', findings, sharedCause: '' };
    const waiver = (await deps.waivers.applyingTo(revision.id)).find((one) => one.function === KUSTOMIZE);
    if (!waiver) return { summary: 'The build is incomplete', findings, sharedCause: '' };
    const excused = findings.map((finding): Finding => ({ ...finding, severity: 'warning' }));
    return { summary: 'The build is waived', findings: excused, notes: [waivedBy(waiver)] };
  },
};
