import { baseNameOf, CHART_FILE, isAtOrInside, isError, type Problem } from '@veranda/krm';
import { INCOMPLETE, type Target, type TargetChange } from '@veranda/targets';
import { countOf } from '../../basics/words';
import type { Revision } from '../../catalog/revision';
import { isBuiltOn } from '../../targets/built-on';
import { PATCH_CONFLICT } from '../validation/object-patches';
import { findingsOfTargets } from '../validation/target-findings';
import type { Check, CheckOutcome } from './check';

/** Builds what a revision reaches. The other checks cover a kpt package's own files and overlays, but not its charts. */
export const targetsCheck: Check = {
  name: 'targets',
  holdsBack: 'proposing',
  fault: { kind: 'build', reason: 'BuildFailed' },
  async run({ deps, revision, isQuick, impact }): Promise<CheckOutcome | undefined> {
    if (!revision.isPlain && !(await hasChart(revision)) && (isQuick || !(await isBuiltOn(deps, revision))))
      return undefined;
    const isCovered = ({ kind, path }: Target): boolean =>
      !revision.isPlain && (kind === 'kpt' || kind === 'kustomize') && isAtOrInside(path, revision.folder);
    const { states, changes: all } = await impact();
    const changes = all.filter(({ target }) => !isCovered(target));
    const findings = await findingsOfTargets(deps, revision, states, changes);
    return { summary: summaryOfImpact(changes, findings), findings, sharedCause: '' };
  },
};

async function hasChart(revision: Revision): Promise<boolean> {
  return [...(await revision.files()).keys()].some((path) => baseNameOf(path) === CHART_FILE);
}

function summaryOfImpact(changes: readonly TargetChange[], findings: readonly Problem[]): string {
  const count = (status: TargetChange['status'], isWorse?: boolean): number =>
    changes.filter((it) => it.status === status && it.isWorse === (isWorse ?? it.isWorse)).length;
  const [broken, errors] = [count('failed', true), findings.filter(isError)];
  if (broken > 0) return `It breaks the build of ${countOf(broken, 'target')}`;
  const conflicts = errors.filter(({ code }) => code === PATCH_CONFLICT).length;
  if (conflicts > 0) return countOf(conflicts, 'patch conflict');
  if (errors.some(({ code }) => code !== INCOMPLETE)) return `The output has ${countOf(errors.length, 'error')}`;
  const unknown = count('failed') + count('incomplete');
  if (unknown > 0) return `Its effect on ${countOf(unknown, 'target')} is not fully known`;
  return changes.length > 0
    ? `It changes ${countOf(changes.length, 'target')}, and no build fails`
    : 'It changes no target';
}
