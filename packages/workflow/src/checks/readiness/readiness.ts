import type { Condition, Kptfile } from '@veranda/krm';
import type { Revision } from '../../catalog/revision';
import { CONFLICT_GATE } from '../../files/conflict-gate';
import { kptfileOf } from '../../files/ownership';
import { PROPOSAL_GATES, unstamped, voided, withConditions } from '../../files/stamps';
import type { RenderDeps } from '../output/rendering';
import { standingOf } from './standing';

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
export async function readinessOf(deps: RenderDeps, revision: Revision): Promise<Readiness[]> {
  const { outdated } = await standingOf(deps, revision);
  const kptfile = kptfileOf(withConditions(await revision.files(), outdated.map(voided)));
  // Where a proposal cannot be changed, every gate must be met before.
  return readinessIn(kptfile).map(({ onProposal, ...item }) =>
    onProposal && revision.repository.traits.amendsProposals ? { ...item, onProposal } : item,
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

export function proposalGatesOf({ metadata }: Kptfile): string[] {
  const names = metadata?.annotations?.[PROPOSAL_GATES]?.split(',') ?? [];
  return names.map((name) => name.trim()).filter(Boolean);
}
