import type { Actor, HistoryEntry } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import { startDraft } from '../drafts/create-draft';
import { inTurn } from '../drafts/turns';
import { checksOf } from '../review/checks';
import { discard, propose } from '../review/lifecycle';
import type { Intent, Services } from '../services';
import { labelsOf, planRollBack, type RollBackPlan } from './plan';
import { type Extent, earlierTries, freeWorkspace, workspaceStem } from './workspaces';

type Request = Omit<Intent, 'version'>;

/** Proposes to undo every revision that was published after this one. */
export function rollBack(services: Services, request: Request): Promise<Revision> {
  return planAndPropose(services, request, 'after');
}

/** Proposes to undo what this one revision changed. */
export function undoRevision(services: Services, request: Request): Promise<Revision> {
  return planAndPropose(services, request, 'only');
}

function planAndPropose(services: Services, { id, actor, message }: Request, extent: Extent): Promise<Revision> {
  return inTurn(`roll back ${id}`, async () => {
    await (await services.catalog.revision(id)).repository.refresh();
    return proposeRollBack(services, await planRollBack(services, id, extent), actor, message);
  });
}

/**
 * Writes a draft of its own and nothing else, so that giving it up leaves no trace in the variant or its draft.
 * With a conflict or a failing check it stays a draft. Asking again takes up the earlier try.
 */
export async function proposeRollBack(
  services: Services,
  plan: RollBackPlan,
  actor: Actor,
  reason: string | undefined,
): Promise<Revision> {
  const { current, content, named, extent } = plan;
  const stem = workspaceStem(named, extent);
  const earlier = await takeUpEarlierTry(services, earlierTries(stem, named.siblings), actor);
  if (earlier && (earlier.stored.lifecycle === 'Proposed' || (await isEdited(earlier)))) return earlier;

  const key = { package: named.stored.package, workspace: freeWorkspace(stem, named.siblings) };
  const origin = { type: 'edit', source: current.stored } as const;
  const draft = earlier ?? (await startDraft(services, named.repository, { key, content, origin, actor }));
  const { id, stored } = draft;
  const message = describe(plan, reason);
  if ((await checksOf(services, draft)).every(({ passed }) => passed))
    return propose(services, { id, version: stored.version, actor, message });
  // There is no proposal yet to hold the reason.
  if (!(await services.comments.on(draft)).some(({ text }) => text === message))
    await services.comments.post(draft, { text: message, on: null, version: stored.version, by: actor });
  return draft;
}

/** A try that still fits the branch. Those that do not are discarded, unless they hold someone's work. */
async function takeUpEarlierTry(
  services: Services,
  tries: readonly Revision[],
  actor: Actor,
): Promise<Revision | undefined> {
  let fitting: Revision | undefined;
  for (const revision of tries) {
    const { id, repository, stored } = revision;
    if (!(await repository.store.baseline(stored)).stale) fitting ??= revision;
    else if (!(await isEdited(revision))) await discard(services, { id, version: stored.version, actor });
  }
  return fitting;
}

async function isEdited({ repository, stored }: Revision): Promise<boolean> {
  const isEdit = ({ action, message, rewrittenBy }: HistoryEntry): boolean =>
    rewrittenBy !== undefined || (action === 'saved' && message !== 'Render');
  return (await repository.store.history(stored)).some(isEdit);
}

function describe({ named, extent, undone, move, givesUp }: RollBackPlan, reason: string | undefined): string {
  const title = `${extent === 'only' ? 'Undo' : 'Roll back to'} ${named.label}${reason ? `: ${reason}` : '.'}`;
  const effects = [
    extent === 'after' && `This undoes ${labelsOf(undone)}.`,
    move && `It goes from ${move.from} back to ${move.to}.`,
    givesUp && `The variant gives up its move to ${givesUp.label}.`,
  ].filter(Boolean);
  return [title, effects.join(' ')].filter(Boolean).join('\n');
}
