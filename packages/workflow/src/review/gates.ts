import type { Condition, Kptfile } from '@veranda/krm';
import type { Revision } from '../catalog/revision';
import { PROPOSAL_GATES, unstamped, voided, withConditions } from '../drafts/conditions/stamps';
import { standingOf } from '../drafts/conditions/standing';
import { CONFLICT_GATE } from '../merging/conflict-gate';
import type { Services } from '../services';
import { kptfileOf } from '../variants/package/ownership';
import { countOf } from '../words';
import type { Check } from './checks';

/** A readiness gate, its condition, or both. */
export interface Readiness {
  readonly type: string;
  /** Whether publishing waits for it to be True. */
  readonly gate: boolean;
  /** Whether the gate's condition is set on the proposal, so that proposing does not wait for it. */
  readonly onProposal?: boolean;
  /** Null if there is no condition. */
  readonly status: Condition['status'] | null;
  readonly reason?: string;
  readonly message?: string;
}

/** A revision's gates, and its conditions as they hold for its content. */
export async function readinessOf(services: Services, revision: Revision): Promise<Readiness[]> {
  const { outdated } = await standingOf(services, revision);
  const kptfile = kptfileOf(withConditions(await revision.files(), outdated.map(voided)));
  // Porch cannot change a proposal, so there every gate must be met before.
  return readinessIn(kptfile).map(({ onProposal, ...item }) =>
    onProposal && !revision.repository.settings.cluster ? { ...item, onProposal } : item,
  );
}

/** What a Kptfile says, unchecked. */
export function readinessIn(kptfile: Kptfile): Readiness[] {
  const { info, status } = kptfile;
  const gates = new Set((info?.readinessGates ?? []).map(({ conditionType }) => conditionType));
  const conditions = new Map((status?.conditions ?? []).map((condition) => [condition.type, unstamped(condition)]));
  return [...new Set([...gates, ...conditions.keys()])]
    .filter((type) => type !== CONFLICT_GATE)
    .map((type) => ({
      status: null,
      ...conditions.get(type),
      type,
      gate: gates.has(type),
      onProposal: gates.has(type) && proposalGatesOf(kptfile).includes(type),
    }));
}

export async function readinessCheck(services: Services, revision: Revision): Promise<Check> {
  return judgeGates(await readinessOf(services, revision), revision.stored.lifecycle === 'Draft');
}

export function judgeGates(items: readonly Readiness[], isDraft: boolean): Check {
  const gates = items.filter(({ gate }) => gate);
  const unmet = gates.filter(({ status }) => status !== 'True');
  const blocking = unmet.filter(({ onProposal, status }) => !isDraft || !onProposal || status === 'False');
  if (blocking.length > 0) {
    const details = blocking.map(({ type, status, message }) =>
      status === null
        ? `${type} has no condition. Set it to True once it holds.`
        : `${type} is ${status}${message ? `: ${message}` : ''}`,
    );
    return { name: 'gates', passed: false, summary: `${countOf(details.length, 'readiness gate')} not met`, details };
  }
  const met = gates.length === 0 ? 'No readiness gates' : 'All readiness gates are met';
  const summary = unmet.length > 0 ? `${countOf(unmet.length, 'readiness gate')} to be met on the proposal` : met;
  return { name: 'gates', passed: true, summary, details: unmet.map(({ type }) => `Approving waits for ${type}.`) };
}

export function proposalGatesOf({ metadata }: Kptfile): string[] {
  const names = metadata?.annotations?.[PROPOSAL_GATES]?.split(',') ?? [];
  return names.map((name) => name.trim()).filter(Boolean);
}
