import { VerandaError } from '@veranda/krm';
import { type Actor, checkWorkspaceName, revisionName } from '@veranda/store';
import { z } from 'zod';
import { retryLostRace } from '../../basics/replicas';
import { countOf } from '../../basics/words';
import { READS_ALL } from '../../catalog/reader';
import type { Repository } from '../../catalog/repository';
import type { Revision } from '../../catalog/revision';
import { refuseRollBackName } from '../../catalog/roll-backs';
import { badEdit, cannotEdit } from '../../edits/kinds/kind';
import { type EditDeps, type Plan, stateOf } from '../../edits/plan';
import { EditPlanner } from '../../edits/plan-edit';
import { bulkEdit, markOf, nameOfSelection, type Selection, workspaceOf } from '../../edits/request';
import { describeAddress, undoneFields } from '../../edits/through-pipeline';
import { workspaceNumber } from '../../files/ownership';
import { plainFiles } from '../../files/plain-files';
import type { DirectWork, Done, JobAction } from '../../jobs/job-action';
import type { PastPromotion } from '../../records/promotions';
import { startDraft } from '../../revisions/drafts/create-draft';
import type { ActionDeps } from './targets';

const schema = bulkEdit.extend({ action: z.literal('edit'), workspace: z.string(), message: z.string().optional() });

export type EditRequest = z.infer<typeof schema>;

const MOST_ATTEMPTS = 5;

/** Makes one draft for each package that an edit changes. */
export function editAction(deps: ActionDeps): JobAction<EditRequest> {
  return {
    schema,
    targetsOf: ({ packages }) =>
      packages.map((it) => ({ name: nameOfSelection(it), address: { repo: it.repository, package: it.package } })),
    withoutValues: ({ action, workspace, message, packages, change, promote }) => ({
      action,
      workspace,
      message,
      packages,
      change,
      promote,
    }),
    async titleOf(request): Promise<string> {
      const { workspace, packages } = request;
      for (const name of new Set(packages.map((it) => workspaceOf(workspace, it)))) checkNameOfDrafts(name);
      const { title } = await EditPlanner.of({ ...deps, reader: READS_ALL }, request);
      return `${title} ${request.promote ? 'into' : 'in'} ${countOf(packages.length, packages.some(({ part }) => part) ? 'place' : 'package')}`;
    },
    workFor(request, { actor, reader }): DirectWork {
      const own = { ...deps, reader };
      const selections = new Map(request.packages.map((it) => [nameOfSelection(it), it]));
      let planner: Promise<EditPlanner> | undefined;
      return {
        async run(name): Promise<Done> {
          planner ??= EditPlanner.of(own, request);
          const [ready, selection] = [await planner, selections.get(name) as Selection];
          const read = async (): Promise<{ repository: Repository }> => ({
            repository: await ready.repository(selection.repository),
          });
          const write = ({ repository }: { repository: Repository }): Promise<Done> =>
            draftOnce(own, ready, repository, { request, selection, actor });
          return retryLostRace(MOST_ATTEMPTS, read, write, ['stale-version', 'no-such-version', 'workspace-taken']);
        },
      };
    },
  };
}

function checkNameOfDrafts(workspace: string): void {
  checkWorkspaceName(workspace);
  refuseRollBackName(workspace);
  if (workspaceNumber(workspace) > 0)
    throw badEdit(`"${workspace}" is a name that variants give to their drafts. Choose another.`);
}

interface Item {
  readonly request: EditRequest;
  readonly selection: Selection;
  readonly actor: Actor;
}

async function draftOnce(
  deps: EditDeps,
  planner: EditPlanner,
  repository: Repository,
  { request, selection, actor }: Item,
): Promise<Done> {
  const key = { package: selection.package, workspace: workspaceOf(request.workspace, selection) };
  const [id, mark] = [revisionName(selection.repository, key), markOf(request, selection)];
  const earlier = key.package === '.' ? await repository.findAlsoPast(id) : repository.find(id);
  if (earlier && (await earlier.history()).some(({ message }) => message.includes(mark)))
    return { revision: id, message: earlier.isPublished ? 'Published already' : 'Drafted already' };

  const plan = await planner.plan(selection);
  const { base, content, outcomes } = plan;
  const failed = outcomes.find(({ status }) => status === 'failed');
  if (failed) throw cannotEdit(failed.target ? `${failed.target}: ${failed.message}` : failed.message);
  if (!content) {
    // What was left out on purpose is not to wait any longer.
    await notePromoted(deps, plan, undefined);
    return { message: wordsFor(plan, selection) };
  }
  if (earlier)
    throw new VerandaError(
      'conflict',
      'name-taken',
      `${earlier.label} ${earlier.isPublished ? 'was published under' : 'has'} that name, and is left as it is. Choose another name.`,
    );
  await notePromoted(deps, plan, { id, mark });
  const draft = await startDraft(deps, repository, {
    key,
    content,
    actor,
    origin: { type: 'edit', source: base.stored },
    paths: await base.paths(),
    message: [request.message || planner.title, mark].join('\n\n'),
    borrowsFrom: planner.source,
  });
  return { revision: id, message: wordsFor(plan, selection, await undoneByStore(deps, plan, draft)) };
}

async function notePromoted(
  deps: EditDeps,
  { base, promoted = [] }: Plan,
  draft: PastPromotion['draft'],
): Promise<void> {
  const at = new Date(deps.clock.now()).toISOString();
  const items = promoted.map((it) => ({ ...it, at, draft }));
  if (items.length > 0) await deps.promotions.add(base.repository.settings.name, items);
}

/** Such a store may run functions that cannot run here. */
async function undoneByStore({ compute }: EditDeps, { base, content }: Plan, draft: Revision): Promise<string[]> {
  const { rendersOnSave, name } = draft.repository.traits;
  if (!rendersOnSave || !content) return [];
  const [before, stored] = [plainFiles(await base.files()), plainFiles(await draft.files())];
  const [lost] = await compute(undoneFields, before, content.files, content.files, stored);
  return lost ? [`The render in ${name} has undone the change to ${describeAddress(lost)}.`] : [];
}

function wordsFor(
  { base, content, outcomes }: Plan,
  { state = stateOf(base) }: Selection,
  more: readonly string[] = [],
): string {
  const count = (status: string): number => outcomes.filter((it) => it.status === status).length;
  const [first] = outcomes;
  const idle = outcomes.some(({ message }) => message === 'Already so') ? 'Already so' : 'Nothing to change';
  const conflicts = outcomes.length > 1 ? `conflicts in ${countOf(count('conflicts'), 'target')}` : first?.message;
  const notes = new Set([
    ...more,
    ...(state === stateOf(base)
      ? []
      : ['The branch has moved since the preview, and this is made from what it holds now.']),
    ...(count('skipped') > 0 ? [`Left out, as not built: ${countOf(count('skipped'), 'target')}.`] : []),
    ...outcomes.flatMap((it) => it.notes),
  ]);
  const head = content ? (count('conflicts') > 0 ? `Drafted, with ${conflicts}` : 'Drafted') : idle;
  return notes.size > 0 ? `${head}. ${[...notes].slice(0, 5).join(' ')}` : head;
}
