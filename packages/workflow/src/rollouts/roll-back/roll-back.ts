import { type Actor, differingPaths } from '@veranda/store';
import type { Intent } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import { type Extent, earlierTries, freeWorkspace, workspaceStem } from '../../catalog/roll-backs';
import { isStale } from '../../checks/list/staleness';
import { checksOf } from '../../checks/run-checks';
import { type DraftDeps, startDraft } from '../../revisions/drafts/create-draft';
import { discard, propose, type ReviewDeps } from '../../revisions/review/lifecycle';
import { isRenderOf, type SaveDeps } from '../../revisions/saving/save-content';
import type { VariantDeps } from '../../variants/reconcile/next-change';
import { listOfLabels, planRollBack, type RollBackPlan } from './plan';

type Request = Omit<Intent, 'version'>;

/** Proposes to undo every revision that was published after this one. */
export function rollBack(deps: VariantDeps, request: Request): Promise<Revision> {
  return planAndPropose(deps, request, 'after');
}

/** Proposes to undo what this one revision changed. */
export function undoRevision(deps: VariantDeps, request: Request): Promise<Revision> {
  return planAndPropose(deps, request, 'only');
}

function planAndPropose(deps: VariantDeps, { id, actor, message }: Request, extent: Extent): Promise<Revision> {
  return deps.turns.take(`roll back ${id}`, async () => {
    await deps.catalog.latest(id);
    return proposeRollBack(deps, await planRollBack(deps, id, extent), actor, message);
  });
}

/**
 * Writes a draft of its own and nothing else, so that giving it up leaves no trace in the variant or its draft.
 * With a conflict or a failing check it stays a draft. Asking again takes up the earlier try.
 */
export async function proposeRollBack(
  deps: ReviewDeps & DraftDeps,
  plan: RollBackPlan,
  actor: Actor,
  reason: string | undefined,
): Promise<Revision> {
  const { current, content, named, extent } = plan;
  const stem = workspaceStem(named, extent);
  const earlier = await takeUpEarlierTry(deps, earlierTries(stem, named.siblings), extent, actor);
  if (earlier && (earlier.stored.lifecycle === 'Proposed' || (await isEdited(deps, earlier)))) return earlier;

  const past = named.isPlain ? await named.repository.pastChanges() : [];
  const key = { package: named.stored.package, workspace: freeWorkspace(stem, [...named.siblings, ...past]) };
  const origin = { type: 'edit', source: current.stored } as const;
  const draft =
    earlier ??
    (await startDraft(deps, named.repository, { key, content, origin, paths: await current.paths(), actor }));
  const { id, stored } = draft;
  const message = describe(plan, reason);
  if ((await checksOf(deps, draft)).every(({ passed }) => passed))
    return propose(deps, { id, version: stored.version, actor, message });
  // There is no proposal yet to hold the reason.
  if (!(await deps.comments.on(draft)).some(({ text }) => text === message))
    await deps.comments.post(draft, { text: message, on: null, version: stored.version, by: actor });
  return draft;
}

/** A try that still fits the branch. Those that do not are discarded, unless they hold someone's work. */
async function takeUpEarlierTry(
  deps: ReviewDeps,
  tries: readonly Revision[],
  extent: Extent,
  actor: Actor,
): Promise<Revision | undefined> {
  let fitting: Revision | undefined;
  for (const revision of tries) {
    const { id, stored } = revision;
    if (await stillFits(deps, revision, extent)) fitting ??= revision;
    else if (!(await isEdited(deps, revision))) await discard(deps, { id, version: stored.version, actor });
  }
  return fitting;
}

/** Rolling the plain package back undoes every later commit, also one to files that the try leaves alone. */
async function stillFits(deps: ReviewDeps, earlier: Revision, extent: Extent): Promise<boolean> {
  if (!earlier.isPlain || extent === 'only') return !(await isStale(deps, earlier));
  const { before, current } = await earlier.surroundings();
  return earlier.ownAmong(differingPaths(before, current), before, current).length === 0;
}

async function isEdited(deps: SaveDeps, revision: Revision): Promise<boolean> {
  const history = await revision.history();
  if (history.some(({ rewrittenBy }) => rewrittenBy)) return true;
  const first = history.at(-1)?.version;
  return (
    first !== undefined &&
    history.some(({ action }) => action === 'saved') &&
    !(await isRenderOf(deps, revision, first))
  );
}

function describe({ named, extent, undone, move, givesUp }: RollBackPlan, reason: string | undefined): string {
  const title = `${extent === 'only' ? 'Undo' : 'Roll back to'} ${named.label}${reason ? `: ${reason}` : '.'}`;
  const effects = [
    extent === 'after' && `This undoes ${listOfLabels(undone)}.`,
    move && `It goes from ${move.from} back to ${move.to}.`,
    givesUp && `The variant gives up its move to ${givesUp.label}.`,
  ].filter(Boolean);
  return [title, effects.join(' ')].filter(Boolean).join('\n');
}
