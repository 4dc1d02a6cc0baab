import { type Files, formatProblem, isError, sameFiles, VerandaError } from '@veranda/krm';
import { revisionName } from '@veranda/store';
import { describeField, distanceOf, objectsOf, type TargetChange } from '@veranda/targets';
import { rememberedAsync } from '../basics/promises';
import type { Repository } from '../catalog/repository';
import { currentOf, type Revision } from '../catalog/revision';
import { secretsOf } from '../catalog/revision-secrets';
import { renderAs } from '../checks/output/rendering';
import { plainFiles } from '../files/plain-files';
import { withPushedEdits } from '../revisions/saving/pushed-edits';
import { Secrets } from '../secrets/secrets';
import { packagesUnderOverlays } from '../targets/built-on';
import { type Attempt, conflictWords, inFiles, inMerge, inTargets } from './attempts';
import { type CopiedChange, readChange } from './copy-change';
import { wantedOutput } from './edit-targets';
import { checkEdit, warningsAbout } from './guards';
import { cannotEdit } from './kinds/kind';
import { type Edit, kindOf } from './kinds/kinds';
import { type Effect, effectOf, isBuilt, type Scope, scopeOf } from './package-targets';
import type { EditDeps, Outcome, Plan } from './plan';
import { type BulkEdit, editOf, refuseDoubles, type Selection } from './request';
import { throughPipeline } from './through-pipeline';

/** Works out one edit for many packages. It writes nothing. */
export class EditPlanner {
  private readonly fetched = rememberedAsync((repository: Repository) => repository.requireLatest());
  private readonly underOverlays = rememberedAsync((plain: Revision) => packagesUnderOverlays(this.deps, plain));

  private constructor(
    private readonly deps: EditDeps,
    private readonly edit: Edit | CopiedChange,
    readonly title: string,
  ) {}

  /** Refuses a request that could only fail for every package. */
  static async of(deps: EditDeps, request: BulkEdit): Promise<EditPlanner> {
    refuseDoubles(request);
    const edit = editOf(request);
    if ('name' in edit) return new EditPlanner(deps, edit, kindOf(edit).titleOf(edit.spec));
    const change = await readChange(deps, edit);
    return new EditPlanner(deps, change, `Apply the change of ${change.draft.label}`);
  }

  get source(): Revision | undefined {
    return 'draft' in this.edit ? this.edit.draft : undefined;
  }

  /** As its remote had it when this planner first asked. */
  async repository(name: string): Promise<Repository> {
    const repository = await this.deps.catalog.repository(name);
    await this.fetched(repository);
    await repository.requireWritable();
    return repository;
  }

  /** Its words quote no secret, since they go into the record of a job. */
  async plan({ repository: name, package: path, targets }: Selection): Promise<Plan> {
    const base = baseOf(await this.repository(name), path);
    await this.deps.turns.giveWay();
    const plan = await this.work(base, targets).catch((error: unknown): Plan => {
      if (!(error instanceof VerandaError)) throw error;
      return { base, outcomes: [{ status: 'failed', message: error.message, notes: [] }] };
    });
    const mayQuote = ({ status, notes }: Outcome): boolean =>
      notes.length > 0 || status === 'failed' || status === 'skipped';
    if (!plan.outcomes.some(mayQuote)) return plan;
    const secrets = new Secrets(await secretsOf(this.deps.compute, [base]));
    const outcomes = plan.outcomes.map((it) => ({
      ...it,
      message: secrets.message(it.message),
      notes: it.notes.map((note) => secrets.message(note)),
    }));
    return { ...plan, outcomes };
  }

  private async work(base: Revision, names: readonly string[] | undefined): Promise<Plan> {
    const { deps, edit } = this;
    const files = plainFiles(await base.files());
    const { plain } = base.repository;
    const hasBuilds = base.isPlain || names !== undefined || isBuilt(files);
    const isReached = hasBuilds || (plain && (await this.underOverlays(plain)).has(base.folder));
    const scope = isReached ? await scopeOf(deps, base, names) : undefined;
    if ('draft' in edit) return this.finish(await inMerge(deps, edit, base, scope), scope);
    const isByTarget = hasBuilds && (base.isPlain || kindOf(edit).subject !== 'files');
    return this.finish(
      scope && isByTarget ? await inTargets(deps, edit, base, scope) : await inFiles(deps, edit, base, files),
      scope,
    );
  }

  private async finish({ base, before, parts, ...attempt }: Attempt, scope: Scope | undefined): Promise<Plan> {
    const { deps, edit } = this;
    let { content } = attempt;
    if (sameFiles(before, content.files) && content.merges.length === 0)
      return { base, outcomes: parts.map(({ outcome }) => outcome) };
    const notes: string[] = [];
    if ('name' in edit && !base.isPlain) {
      const held = await deps.compute(throughPipeline, deps.render, edit, before, content.files);
      content = { ...content, files: held.files };
      notes.push(...held.notes);
    }
    await deps.compute(checkEdit, before, content.files);
    const { merges } = await withPushedEdits(deps, base, content);
    const pushed = merges.slice(content.merges.length);
    // A draft has none of the waivers of the revision that it starts from.
    const id = revisionName(base.repository.settings.name, { package: base.stored.package, workspace: '' });
    const { files: after, status, problems, leftToStore } = await renderAs(deps, id, content.files);
    const fault = problems.find(isError);
    if (status !== 'clean' && fault)
      notes.push(
        `Its render is ${status === 'failed' ? 'failing' : 'incomplete, and may yet change this'}. ${formatProblem(fault)}`,
      );
    if (leftToStore.length > 0)
      notes.push(`${base.repository.traits.name} also runs ${leftToStore.join(', ')}, which may change this.`);
    if (pushed.length > 0)
      notes.push('The pipeline would overwrite something that was pushed with git, and the draft asks about that.');
    const effect = scope && (await effectOf(deps, scope, base.folder, before, after));
    if (effect && scope && 'name' in edit) {
      await requireGoals(effect, parts);
      if (parts[0]?.outcome.target === undefined) notes.push(...(await overriddenIn(deps, edit, scope, effect)));
    }

    const outcomes = parts.map(async ({ outcome, paths }): Promise<Outcome> => {
      if (outcome.status !== 'changed' && outcome.status !== 'conflicts') return outcome;
      const pick = (side: Files): Files =>
        paths && base.isPlain ? new Map([...side].filter(([it]) => paths.includes(it))) : side;
      const sources = { before: pick(before), after: pick(after) };
      const built: TargetChange | undefined = effect?.changes.get(outcome.target ?? '');
      const shown = built?.difference ?? sources;
      const warnings = await deps.compute(warningsAbout, shown.before, shown.after);
      const conflicts = pushed.length > 0 && {
        status: 'conflicts' as const,
        message: await conflictWords(deps, { ...content, merges }),
      };
      return {
        ...outcome,
        ...conflicts,
        sources,
        built,
        notes: [...outcome.notes, ...notes, ...(effect?.notes ?? []), ...warnings],
      };
    });
    return { base, content, outcomes: await Promise.all(outcomes) };
  }
}

function baseOf(repository: Repository, path: string): Revision {
  const siblings = repository.packages.get(path);
  const base = siblings && (siblings.find(({ isPlain, stored }) => isPlain && stored.onBranch) ?? currentOf(siblings));
  if (base) return base;
  const reason = siblings
    ? 'It is not on the branch. Publish it first, or edit its draft.'
    : 'There is no such package.';
  throw new VerandaError('not-found', 'no-such-package', reason);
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
