import { type Files, formatProblem, isError, sameFiles } from '@veranda/krm';
import { revisionName } from '@veranda/store';
import { describeField, distanceOf, filesKeyOf, objectsOf, type Target } from '@veranda/targets';
import type { Revision } from '../catalog/revision';
import { renderAs, type WaivedRender } from '../checks/output/rendering';
import { withPushedEdits } from '../revisions/saving/pushed-edits';
import { type Attempt, conflictWords } from './attempts';
import { wantedOutput } from './edit-targets';
import { checkEdit, warningsAbout } from './guards';
import { cannotEdit } from './kinds/kind';
import type { Edit } from './kinds/kinds';
import { type Effect, effectOf, type Scope } from './package-targets';
import { type EditDeps, type Outcome, type Plan, unchanged } from './plan';
import { throughPipeline } from './through-pipeline';

/** Holds an attempt against the render and the builds, and tells each outcome from the final files. A merge has no `edit`. */
export async function verified(
  deps: EditDeps,
  edit: Edit | undefined,
  attempt: Attempt,
  scope: Scope | undefined,
): Promise<Plan> {
  const { base, before, parts, content: first } = attempt;
  if (sameFiles(before, first.files) && first.merges.length === 0)
    return { base, outcomes: parts.map(({ outcome }) => outcome) };
  const { files, settings, notes } =
    edit && !base.isPlain
      ? await deps.compute(throughPipeline, deps.render, edit, before, first.files)
      : { files: first.files, settings: [], notes: [] };
  await deps.compute(checkEdit, before, files, attempt.mayUpgrade);
  const content = { ...first, files };
  const withPushed = await withPushedEdits(deps, base, content);
  // A draft has none of the waivers of the revision that it starts from.
  const id = revisionName(base.repository.settings.name, { package: base.stored.package, workspace: '' });
  const render = await renderAs(deps, id, files);
  if (withPushed.merges.length === 0 && sameFiles(before, render.files)) return { base, outcomes: [unchanged(false)] };

  const effect = scope && (await effectOf(deps, scope, base.folder, before, render.files));
  if (edit && scope && effect) {
    await requireGoals(effect, parts);
    if (parts[0]?.outcome.target === undefined) notes.push(...(await overriddenIn(deps, edit, scope, effect)));
  }
  notes.push(...notesOn(render, base), ...(effect?.notes ?? []));
  const pushed = withPushed.merges.length > first.merges.length && {
    status: 'conflicts' as const,
    message: await conflictWords(deps, withPushed),
  };
  if (pushed)
    notes.push('The pipeline would overwrite something that was pushed with git, and the draft asks about that.');

  const outcomes = parts.map(async ({ outcome, paths }): Promise<Outcome> => {
    const change = effect?.changes.get(outcome.target ?? '');
    // A target may change through the file of another, such as a release through what declares it.
    const follows = change &&
      outcome.status === 'unchanged' && { status: 'changed' as const, message: 'Changed with another' };
    if (!follows && outcome.status !== 'changed' && outcome.status !== 'conflicts') return outcome;
    const own = (side: Files): Files =>
      paths && base.isPlain ? new Map([...side].filter(([it]) => paths.includes(it))) : side;
    const sources = { before: own(before), after: own(render.files) };
    const built = change?.difference.resources.length ? change : undefined;
    const shown = built?.difference ?? sources;
    const warnings = await deps.compute(warningsAbout, shown.before, shown.after);
    if (change && change.status !== 'changed')
      warnings.push('It is not fully built here, so not all that follows from this is known.');
    if (edit && scope && effect && built) warnings.push(...unreachedTwins(scope, effect, built.target));
    return {
      ...outcome,
      ...follows,
      ...pushed,
      settings,
      sources,
      built,
      notes: [...outcome.notes, ...notes, ...warnings],
    };
  });
  return { base, content, outcomes: await Promise.all(outcomes) };
}

/** A folder may change, and what a Flux or Argo CD object makes of it stay as it was. */
function unreachedTwins({ all }: Scope, { changes }: Effect, folder: Target): string[] {
  const twins = folder.declaration ? [] : all.filter((it) => it.declaration && filesKeyOf(it) === filesKeyOf(folder));
  return twins
    .filter(({ name }) => !changes.has(name))
    .map(({ name }) => `${name} deploys it with settings of its own, so the edit does not reach that.`);
}

function notesOn({ status, problems, leftToStore }: WaivedRender, { repository }: Revision): string[] {
  const fault = status !== 'clean' && problems.find(isError);
  const state = status === 'failed' ? 'fails' : 'is incomplete, and may yet change this';
  return [
    ...(fault ? [`Its render ${state}. ${formatProblem(fault)}`] : []),
    ...(leftToStore.length > 0
      ? [`${repository.traits.name} also runs ${leftToStore.join(', ')}, which may change this.`]
      : []),
  ];
}

/** The targets were worked out apart, and before the render. */
async function requireGoals({ index }: Effect, parts: Attempt['parts']): Promise<void> {
  for (const { goal } of parts) {
    const output = goal && (await (await index.find(goal.of))?.build());
    const [lost] = goal ? distanceOf(goal, output ? objectsOf(output) : []).open : [];
    if (goal && lost)
      throw cannotEdit(`In ${goal.of}, ${describeField(lost)} would not come out as asked. Edit it by hand.`);
  }
}

/** A function changes a package's files, and an overlay may set the same field after it. */
async function overriddenIn(deps: EditDeps, edit: Edit, { chosen }: Scope, { index }: Effect): Promise<string[]> {
  const notes = chosen
    .filter(({ kind }) => kind === 'kustomize')
    .map(async (target) => {
      const [was, now] = [await target.build(), await (await index.find(target.name))?.build()];
      if (was.text === undefined || now?.text === undefined) return [];
      const wanted = await deps.compute(wantedOutput, deps.render, edit, was.text).then(
        (it) => it.wanted,
        () => objectsOf(was),
      );
      const [lost] = distanceOf({ before: objectsOf(was), wanted }, objectsOf(now)).open;
      return lost
        ? [`The build of ${target.name} sets ${describeField(lost)} itself, so the edit does not reach it.`]
        : [];
    });
  return (await Promise.all(notes)).flat();
}
