import { type Files, VerandaError } from '@veranda/krm';
import type { Sides } from '@veranda/merge';
import { type Actor, type Baseline, checkParsable, type GitCredentials, type Origin } from '@veranda/store';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { clonedFiles } from '../../files/package-files';
import { checkPortable } from '../../files/portable-files';
import { type DraftContent, withMerge } from '../../merging/conflicts';
import type { DraftDeps } from '../../revisions/drafts/create-draft';
import { mergePublished } from '../../revisions/merges/catch-up';
import { planUpgrade, refuseIfRefused } from '../../revisions/merges/upgrade';
import type { ReviewDeps } from '../../revisions/review/lifecycle';
import { withPushedEdits } from '../../revisions/saving/pushed-edits';
import type { Variant } from '../desired/desired-state';
import type { Reconcilable } from '../desired/observed-state';
import { configure } from '../package/configure';
import { withInjectedEdits } from '../package/injected-edits';
import { injectionFault } from '../package/injection';
import { reconfigure, withWorkRedone } from '../package/reconfigure';
import type { Blueprints } from './blueprints';

/** The author of all that the reconciler writes, by which it also knows a draft that nobody else has touched. */
export const RECONCILER: Actor = { name: 'Veranda', email: 'variants@veranda.invalid' };

export interface VariantDeps extends DraftDeps, ReviewDeps {
  readonly blueprints: Blueprints;
  readonly credentials: GitCredentials;
}

export interface Rewrite {
  readonly content: DraftContent;
  readonly origin: Origin;
  readonly message: string;
  readonly caughtUpWith?: string;
  /** Whether more may be left to do after it. */
  readonly isPartial?: boolean;
}

/** `discard`: the variant is back to what is published, so its draft has no purpose. */
export type Change = Rewrite | 'discard' | undefined;

/** What would bring a package to what its variant asks. It writes nothing. */
export async function nextChange(deps: VariantDeps, observed: Reconcilable): Promise<Change> {
  const { draft, published } = observed;
  if (!draft) return fromPublished(deps, observed);
  const baseline = await draft.baseline();
  const { files } = await readContent(draft);
  const isOutdated =
    baseline.stale ||
    !(await deps.blueprints.isLockedTo(draft, observed.upstream)) ||
    (await reconfigured(deps, observed, draft, files)) !== undefined;
  if (!isOutdated) return undefined;

  // Made afresh, it has only the conflicts of today's variant with today's package.
  if (await isUntouched(draft)) {
    const fresh = await fromPublished(deps, observed);
    if (!fresh) return 'discard';
    // Saving looks for pushed edits in the draft alone, and this content comes from the branch.
    const content = published ? await withPushedEdits(deps, published, fresh.content) : fresh.content;
    return { ...fresh, content, caughtUpWith: baseline.stale ? baseline.mark : undefined };
  }
  return baseline.stale ? catchUp(deps, observed, draft, baseline) : advance(deps, observed, draft);
}

/** Whether nobody but the reconciler has written to a draft. */
async function isUntouched(draft: Revision): Promise<boolean> {
  const history = await draft.history();
  const edits = history.filter(({ action }) => action === 'created' || action === 'saved');
  const isOwn = edits.length > 0 && edits.every(({ actor }) => actor.email === RECONCILER.email);
  return isOwn && !history.some(({ rewrittenBy }) => rewrittenBy);
}

async function fromPublished(deps: VariantDeps, observed: Reconcilable): Promise<Rewrite | undefined> {
  const { published, upstream, variant, home } = observed;
  if (published) return advance(deps, observed, published);
  const original = await deps.blueprints.filesOf(upstream);
  const { lock } = upstream.stored;
  checkParsable(original);
  checkPortable(original, { from: lock.repo, to: home.settings.url });
  const cloned = await deps.compute(clonedFiles, original, lock, {
    package: variant.spec.downstream.package,
    deployment: home.settings.deployment,
  });
  const content = { files: await deps.compute(configureChecked, cloned, variant, original), merges: [] };
  return { content, origin: { type: 'clone', upstream: lock }, message: `Clone ${upstream.label}` };
}

async function advance(deps: VariantDeps, observed: Reconcilable, from: Revision): Promise<Rewrite | undefined> {
  const { variant, upstream } = observed;
  const { files, merges } = await readContent(from);
  const edited = await reconfigured(deps, observed, from, files);
  // An upgrade waits for open conflicts: it would bury them under new ones.
  if (merges.length > 0 || (await deps.blueprints.isLockedTo(from, upstream))) {
    const origin = { type: 'edit', source: from.stored } as const;
    return (
      edited && {
        content: { files: await deps.compute(withSoundPoints, edited), merges },
        origin,
        message: `Apply the variant ${variant.name}`,
      }
    );
  }
  const local = edited && (await deps.compute(withWorkRedone, deps.render, files, edited));
  // With the variant's work on all three sides, none of it can conflict.
  const prepare = async (sides: Sides<Files>): Promise<Sides<Files>> => ({
    base: await deps.compute(configure, sides.base, variant, sides.base),
    upstream: await deps.compute(configure, sides.upstream, variant, sides.upstream),
    local: local ?? sides.local,
  });
  const plan = refuseIfRefused(await planUpgrade(deps, from, { to: upstream.id }, prepare));
  const configured = await deps.compute(configureChecked, plan.files, variant, await deps.blueprints.filesOf(upstream));
  const merge = await deps.compute(withInjectedEdits, deps.render, plan.merge, plan.files, configured);
  return {
    content: await withMerge(deps, configured, [], merge),
    origin: {
      type: 'upgrade',
      source: from.stored,
      oldUpstream: from.upstreamLock,
      newUpstream: plan.lock,
      strategy: plan.strategy,
    },
    message: `Upgrade to ${upstream.label}`,
  };
}

async function reconfigured(
  deps: VariantDeps,
  { variant, upstream }: Reconcilable,
  from: Revision,
  files: Files,
): Promise<Files | undefined> {
  const original = from.upstreamLock ? await deps.blueprints.lockedBy(from) : await deps.blueprints.filesOf(upstream);
  await deps.turns.giveWay();
  return deps.compute(reconfigure, deps.render, files, variant, original);
}

/** Merges what was published meanwhile into a draft that holds someone's work. */
async function catchUp(
  deps: VariantDeps,
  observed: Reconcilable,
  draft: Revision,
  baseline: Baseline,
): Promise<Rewrite> {
  const prepare = async (side: Files): Promise<Files> =>
    side.size === 0 ? side : ((await reconfigured(deps, observed, draft, side)) ?? side);
  const merged = await mergePublished(deps, draft, baseline, prepare);
  return { ...merged, origin: { type: 'edit', source: draft.stored }, caughtUpWith: baseline.mark, isPartial: true };
}

export function configureChecked(files: Files, variant: Variant, upstream: Files): Files {
  return withSoundPoints(configure(files, variant, upstream));
}

export function withSoundPoints(files: Files): Files {
  const fault = injectionFault(files);
  if (fault) throw new VerandaError('invalid', 'bad-injection-point', fault);
  return files;
}
