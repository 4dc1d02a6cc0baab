import { type Condition, type Kptfile, VerandaError } from '@veranda/krm';
import type { Revision } from '../catalog/revision';
import { readContent, revisionAsSeen, saveContent } from '../drafts/draft-content';
import { setKptfileEntry } from '../drafts/kptfile-entries';
import { withKptfile } from '../drafts/package-files';
import { CONFLICT_GATE } from '../merging/conflict-gate';
import type { Intent, Services } from '../services';

/** A readiness gate, its condition, or both. */
export interface Readiness {
  readonly type: string;
  /** Whether proposing waits for it to be True. */
  readonly gate: boolean;
  /** Null if there is no condition. */
  readonly status: Condition['status'] | null;
  readonly reason?: string;
  readonly message?: string;
}

export function readinessOf({ info, status }: Kptfile): Readiness[] {
  const gates = new Set((info?.readinessGates ?? []).map(({ conditionType }) => conditionType));
  const conditions = new Map((status?.conditions ?? []).map((condition) => [condition.type, condition]));
  return [...new Set([...gates, ...conditions.keys()])]
    .filter((type) => type !== CONFLICT_GATE)
    .map((type) => ({ status: null, ...conditions.get(type), type, gate: gates.has(type) }));
}

export async function setReadiness(
  services: Services,
  intent: Intent,
  { gate, status, ...condition }: Readiness,
): Promise<Revision> {
  const draft = await revisionAsSeen(services, intent, 'Draft');
  const { type } = condition;
  if (type === CONFLICT_GATE)
    throw new VerandaError('invalid', 'reserved-gate', `${type} is set by Veranda while conflicts are open.`);
  if (!draft.kptfile.metadata)
    throw new VerandaError('conflict', 'bad-kptfile', 'The Kptfile cannot be read. Mend it first.');
  const { files, merges } = await readContent(draft);
  const changed = withKptfile(files, (kptfile) => {
    setKptfileEntry(kptfile, 'gate', type, gate ? {} : undefined);
    setKptfileEntry(kptfile, 'condition', type, status === null ? undefined : { status, ...condition });
  });
  const message = status === null ? `${gate ? 'Require' : 'Remove'} ${type}` : `Set ${type} to ${status}`;
  return saveContent(services, draft, { files: changed, merges }, { ...intent, message });
}
