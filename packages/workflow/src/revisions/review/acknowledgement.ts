import { groupBy, VerandaError } from '@veranda/krm';
import PQueue from 'p-queue';
import { countOf } from '../../basics/words';
import type { Intent } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import { type CheckDeps, type RevisionRisk, underCheck } from '../../checks/list/check';
import { risksOfDeletion, risksOfRevision } from '../../checks/list/risks';

const MOST_NAMED = 20;
const REVISIONS_AT_ONCE = 16;

/** Refuses an approval that passes over a risk. Gives its message, with the risks that it accepts added for the history. */
export function acknowledged({ label }: Revision, intent: Intent, all: readonly RevisionRisk[]): string | undefined {
  const { acknowledge = [], message } = intent;
  const risks = all.filter((risk) => risk.needsAcknowledgement);
  const accepted = new Set(acknowledge === 'all' ? risks.map(({ id }) => id) : acknowledge);
  const open = risks.filter(({ id }) => !accepted.has(id));
  if (open.length > 0) {
    const named = open.slice(0, MOST_NAMED).map(({ id, message }) => `${message} (${id})`);
    const lead = `${label} has ${countOf(open.length, 'risk')} that you have not acknowledged`;
    const words = `${lead}: ${named.join(' ')} Review it again, or name the ids in \`acknowledge\`.`;
    throw new VerandaError('conflict', 'unacknowledged-risks', words, { risks: open });
  }
  return withRisks(message, 'Acknowledged risks:', namesOfRisks(risks));
}

/** Of those that need acknowledging. Whoever reads the history may not be allowed to read all that a risk's message quotes. */
export function namesOfRisks(risks: readonly RevisionRisk[]): string[] {
  const needed = risks.filter((risk) => risk.needsAcknowledgement);
  return needed.map(({ id, resource }) => `${id} in ${resource.replace(/\s+/g, ' ')}`);
}

export function withRisks(message: string | undefined, heading: string, names: readonly string[]): string | undefined {
  if (names.length === 0) return message;
  return [message, [heading, ...names.map((name) => `- ${name}`)].join('\n')].filter(Boolean).join('\n\n');
}

/** Those of the named risks that an approval with this message has not accepted. */
export function unacknowledged(names: readonly string[], message = ''): string[] {
  const lines = new Set(message.split('\n'));
  return names.filter((name) => !lines.has(`- ${name}`));
}

export interface SharedRisk extends RevisionRisk {
  /** The first revision that has it, to which its place belongs. */
  readonly revision: string;
  /** How many have it. */
  readonly revisions: number;
}

/** Each risk once. A revision that has changed or cannot be checked is passed over, since approving will refuse it. */
export async function risksOfMany(
  deps: CheckDeps,
  wanted: readonly Pick<Intent, 'id' | 'version'>[],
  { deletion = false } = {},
): Promise<{ items: SharedRisk[]; unchecked: string[] }> {
  const unchecked: string[] = [];
  const risksOfOne = async (id: string, version: string): Promise<SharedRisk[]> => {
    const revision = await deps.catalog.revision(id, version);
    if (revision.stored.version !== version) unchecked.push(id);
    if (revision.stored.version !== version || revision.isPublished !== deletion) return [];
    const risks = await (deletion ? risksOfDeletion(deps, revision) : risksOfRevision(underCheck(deps, revision)));
    return risks.map((risk) => ({ ...risk, revision: id, revisions: 1 }));
  };
  const found = await new PQueue({ concurrency: REVISIONS_AT_ONCE }).addAll(
    wanted.map(
      ({ id, version }) =>
        () =>
          risksOfOne(id, version).catch((error: unknown) => {
            if (!(error instanceof VerandaError)) throw error;
            unchecked.push(id);
            return [];
          }),
    ),
  );
  const groups = [...groupBy(found.flat(), ({ id }) => id).values()] as [SharedRisk, ...SharedRisk[]][];
  return { items: groups.map(merged), unchecked: unchecked.sort() };
}

function merged(same: readonly [SharedRisk, ...SharedRisk[]]): SharedRisk {
  const effects = [...groupBy(same, ({ effect }) => effect)];
  const counted = ([effect, where]: (typeof effects)[number]): string =>
    `At ${countOf(where.length, 'site')}: ${effect}`;
  return {
    ...same[0],
    effect: effects.length > 1 ? effects.slice(0, MOST_NAMED).map(counted).join(' ') : same[0].effect,
    targets: [...new Set(same.flatMap(({ targets }) => targets))],
    needsAcknowledgement: same.some(({ needsAcknowledgement }) => needsAcknowledgement),
    revisions: same.length,
  };
}
