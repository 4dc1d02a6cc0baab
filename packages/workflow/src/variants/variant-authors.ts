import { type Files, sameFiles, VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { readContent } from '../catalog/content';
import { upstreamOf } from '../catalog/lineage';
import { currentOf, type Revision } from '../catalog/revision';
import { workspaceNumber } from '../files/ownership';
import type { Variant } from './desired/desired-state';
import { observe } from './desired/observed-state';
import type { VariantChange, VariantHistory } from './desired/variant-history';
import { addressOf } from './objects/specs';
import { configure } from './package/configure';
import { reconfigure } from './package/reconfigure';
import type { VariantDeps } from './reconcile/next-change';

/**
 * Who changed the variant from what is published to what a draft holds. The files tell where that stretch of its history
 * lies, since dates do not: a commit may be pushed days after it was made, and a proposal takes in no later change.
 */
export async function variantAuthors(deps: VariantDeps, history: VariantHistory, draft: Revision): Promise<Actor[]> {
  const { repository, stored, siblings } = draft;
  const current = currentOf(siblings);
  // A hand edit on the branch may match no state of the variant, and what was approved before it is then not new.
  const lastMade = siblings.find((it) => current && it.isPublished && workspaceNumber(it.stored.workspace) > 0);
  const isPublished = async (variant: Variant | undefined, isNewest: boolean): Promise<boolean> =>
    (await holds(deps, current, variant)) ||
    (!isNewest && lastMade !== current && (await holds(deps, lastMade, variant)));

  const later: VariantChange[] = [];
  let causes: VariantChange[] | undefined;
  let hasPassedDraft = false;
  for await (const change of history.changesOf(
    addressOf({ repo: repository.settings.name, package: stored.package }),
  )) {
    if (!causes && (await holds(deps, draft, change.variant))) causes = [];
    if (causes && (await isPublished(change.variant, !hasPassedDraft))) {
      // What is published fits both sides of a change that it has no place for, such as a source without its point.
      if (!(await isPublished(change.before, false))) break;
      if (await reaches(deps, draft, change)) causes.push(change);
    } else (causes ?? later).push(change);
    hasPassedDraft = causes !== undefined;
    if (causes && change.isFirst) break;
  }
  if (causes) return causes.flatMap(({ by }) => by);

  // The draft was edited where its variant writes, so any change since the publication may be in it.
  causes = [];
  for (const change of later) {
    if (!(await isPublished(change.variant, false))) causes.push(change);
    else if (await isPublished(change.before, false)) {
      if (await reaches(deps, draft, change)) causes.push(change);
    } else if (causes.length > 0) break;
  }
  return causes.flatMap(({ by }) => by);
}

/** Whether a revision is what a variant asks for, apart from what a followed branch has gained since. */
async function holds(
  deps: Pick<VariantDeps, 'blueprints' | 'catalog' | 'render'>,
  revision?: Revision,
  variant?: Variant,
): Promise<boolean> {
  if (!revision?.upstreamLock || !variant || variant.fault) return false;
  const { catalog, render } = deps;
  if (observe(catalog, variant).upstream?.id !== upstreamOf(catalog, revision)?.id) return false;
  try {
    const [{ files }, original] = await Promise.all([readContent(revision), deps.blueprints.lockedBy(revision)]);
    return (await reconfigure(render, files, variant, original)) === undefined;
  } catch (error) {
    // A variant that cannot be applied was not.
    if (isInapplicable(error)) return false;
    throw error;
  }
}

/** Whether a draft would be another without this change. */
async function reaches(
  deps: Pick<VariantDeps, 'blueprints' | 'compute'>,
  draft: Revision,
  { before, variant }: VariantChange,
): Promise<boolean> {
  if (!before || !variant) return true;
  try {
    const [{ files }, original] = await Promise.all([readContent(draft), deps.blueprints.lockedBy(draft)]);
    const under = (one: Variant): Promise<Files> => deps.compute(configure, files, one, original);
    return !sameFiles(await under(before), await under(variant));
  } catch (error) {
    if (isInapplicable(error)) return true;
    throw error;
  }
}

/** Any other failure must not pass for an answer. */
function isInapplicable(error: unknown): boolean {
  return error instanceof VerandaError && ['invalid', 'not-found'].includes(error.kind);
}
