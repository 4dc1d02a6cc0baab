import { sameFiles, VerandaError } from '@veranda/krm';
import { upstreamOf } from '../../catalog/lineage';
import { latestOf, type Revision } from '../../catalog/revision';
import { createDraft } from '../../drafts/create-draft';
import { readContent, saveContent } from '../../drafts/draft-content';
import { discard, propose } from '../../review/lifecycle';
import { isUntouched } from '../../variants/reconcile/next-change';
import { downstreamOf } from '../../variants/reconcile/situation';
import type { NamedRevisions } from '../jobs/job-record';
import { openRevision } from '../selection';
import { type BulkContext, type BulkWork, type Done, reconciled, requireVariant } from './bulk-work';
import { moveVariants } from './move-variants';

interface Rollback {
  readonly name: string;
  readonly undone: Revision;
  readonly earlier: Revision;
  /** What `earlier` was made from. */
  readonly upstream: Revision;
}

export function revisionBefore({ siblings, stored }: Revision): Revision | undefined {
  return siblings.find((other) => other.stored.revision > 0 && other.stored.revision < stored.revision);
}

/**
 * Proposes, for each published revision, the content of the one before it. The variant goes back to the upstream of
 * that content first, or the reconciler would upgrade the package again at once.
 */
export function rollBack(context: BulkContext, { revisions, message }: NamedRevisions): BulkWork {
  const named = new Map(revisions.map(({ variant, id }) => [variant, id]));
  const plans = new Map<string, Rollback | Done | Error>();
  return {
    async begin(names): Promise<void> {
      const planFor = async (name: string): Promise<Rollback[]> => {
        const planned = await plan(context, name, named.get(name) as string).catch((error: Error) => error);
        plans.set(name, planned);
        return 'upstream' in planned ? [planned] : [];
      };
      const due = (await Promise.all(names.map(planFor))).flat();
      for (const upstream of new Set(due.map((rollback) => rollback.upstream))) {
        const moving = due.filter((rollback) => rollback.upstream === upstream).map(({ name }) => name);
        for (const [name, error] of await moveVariants(context, moving, upstream)) plans.set(name, error);
      }
    },
    async run(name): Promise<Done> {
      const planned = plans.get(name) as Rollback | Done | Error;
      if (planned instanceof Error) throw planned;
      return 'upstream' in planned ? carryOut(context, planned, message) : planned;
    },
  };
}

async function plan({ services, variants }: BulkContext, name: string, id: string): Promise<Rollback | Done> {
  const undone = await services.catalog.revision(id);
  const variant = requireVariant(variants, name);
  if (!undone.isPublished || variant.published?.siblings !== undone.siblings) {
    refuse('other-package', `${undone.label} is no published revision of this variant.`);
  }
  const earlier = revisionBefore(undone) ?? refuse('nothing-to-undo', `${undone.label} is the first revision.`);
  const latest = latestOf(undone.siblings) ?? undone;
  if (latest.id !== undone.id) {
    if (await goesBack(latest, earlier)) return { revision: latest.id, message: `Already back at ${earlier.label}` };
    refuse('stale-version', `${latest.label} was published after ${undone.label}. Look at it first.`);
  }
  const open = openRevision(variant);
  if (open && !(await goesBack(open, earlier))) await refuseIfInUse(open);
  const upstream =
    upstreamOf(services.catalog, earlier) ??
    refuse('no-upstream', `The upstream of ${earlier.label} is gone, so the variant cannot go back to it.`);
  return { name, undone, earlier, upstream };
}

async function carryOut(context: BulkContext, rollback: Rollback, remark: string | undefined): Promise<Done> {
  const { services, variants, actor } = context;
  const { name, undone, earlier } = rollback;
  const message = [noteFor(earlier), remark].filter(Boolean).join(' ');
  await restore(context, rollback, message);
  // The variant's present context, functions and injections apply to the old content too.
  const { target: draft = undone } = await reconciled(variants, name);
  if (draft.stored.lifecycle === 'Draft') {
    const intent = { id: draft.id, version: draft.stored.version, actor, message };
    if (sameFiles(await draft.files(), await undone.files())) {
      await discard(services, intent);
      refuse('nothing-to-undo', `All that ${undone.label} changed is what the variant asks for. Edit the variant.`);
    }
    await propose(services, intent);
  }
  return { revision: draft.id, message: `Proposed to go back to ${earlier.label}` };
}

/** Puts the earlier content in the variant's one draft, unless an earlier run has. */
async function restore(context: BulkContext, { name, undone, earlier }: Rollback, message: string): Promise<void> {
  const { services, variants, actor } = context;
  // The reconciler drafts a merge with the old upstream, which would keep what conflicts were settled with.
  await variants.reconcile([name]);
  const open = openRevision(requireVariant(variants, name));
  if (!open) {
    const place = { repository: undone.repository.settings.name, package: undone.stored.package };
    const workspace = downstreamOf(undone.siblings).nextWorkspace;
    await createDraft(services, { ...place, workspace, source: { type: 'copy', from: earlier.id } }, actor);
  } else if (!(await goesBack(open, earlier))) {
    await refuseIfInUse(open);
    await saveContent(services, open, await readContent(earlier), { actor, message });
  }
}

/** Only a draft that the reconciler made, and nobody touched, may be overwritten. */
async function refuseIfInUse(open: Revision): Promise<void> {
  if (open.stored.lifecycle === 'Draft' && (await isUntouched(open))) return;
  refuse('open-draft', `${open.label} holds someone's work. Publish or discard it first.`);
}

async function goesBack(revision: Revision, earlier: Revision): Promise<boolean> {
  if (sameFiles(await revision.files(), await earlier.files())) return true;
  const history = await revision.repository.store.history(revision.stored);
  return history.some(({ message }) => message.startsWith(noteFor(earlier)));
}

function noteFor({ label }: Revision): string {
  return `Roll back to ${label}.`;
}

function refuse(code: string, message: string): never {
  throw new VerandaError('conflict', code, message);
}
