import { type Files, KPTFILE, listAt, positionOf, readPackage, stringAt } from '@veranda/krm';
import { countOf } from '../../basics/words';
import { type Readiness, readinessOf } from '../readiness/readiness';
import { type Check, type CheckOutcome, errorAt } from './check';

export const gatesCheck: Check = {
  name: 'gates',
  holdsBack: 'proposing',
  needsKptfile: true,
  run: async ({ deps, revision }) =>
    judgeGates(await revision.files(), await readinessOf(deps, revision), revision.stored.lifecycle === 'Draft'),
};

export function judgeGates(files: Files, items: readonly Readiness[], isDraft: boolean): CheckOutcome {
  const gates = items.filter(({ gate }) => gate);
  const unmet = gates.filter(({ status }) => status !== 'True');
  const blocking = unmet.filter(({ onProposal, status }) => !isDraft || !onProposal || status === 'False');
  if (blocking.length > 0) {
    const findings = blocking.map(({ type, status, message }) => {
      const state = status
        ? `is ${status}${message ? `: ${message}` : ''}`
        : 'has no condition. Set it to True once it holds.';
      return errorAt('unmet-gate', `${type} ${state}`, { file: KPTFILE, line: lineOfGate(files, type) });
    });
    return { summary: `${countOf(findings.length, 'readiness gate')} not met`, findings };
  }
  const met = gates.length === 0 ? 'No readiness gates' : 'All readiness gates are met';
  const summary = unmet.length > 0 ? `${countOf(unmet.length, 'readiness gate')} to be met on the proposal` : met;
  return { summary, findings: [], notes: unmet.map(({ type }) => `Approving waits for ${type}.`) };
}

function lineOfGate(files: Files, type: string): number {
  const [kptfile] = readPackage(new Map([...files].filter(([path]) => path === KPTFILE))).resources;
  const at = listAt(kptfile?.value, 'info', 'readinessGates').findIndex((it) => stringAt(it, 'conditionType') === type);
  return kptfile ? positionOf(kptfile, ['info', 'readinessGates', at]).line : 1;
}
