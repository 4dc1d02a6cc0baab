import { availableParallelism } from 'node:os';
import {
  type Files,
  filesFromTexts,
  folderOf,
  identityKey,
  identityOf,
  isInside,
  isKustomizationPath,
  mapAt,
  sameFile,
  stringAt,
  textsOf,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import { builtResources, type Renderer } from '@veranda/render';
import {
  amendKustomization,
  type Bounds,
  describeField,
  distanceOf,
  Experiment,
  type Goal,
  objectsOf,
  reachGoal,
  type Target,
  type TargetIndex,
  type Texts,
} from '@veranda/targets';
import PQueue from 'p-queue';
import { keepsEncrypted } from './guards';
import { type Applied, cannotEdit } from './kinds/kind';
import { applyEdit, type Edit, kindOf } from './kinds/kinds';
import type { Scope } from './package-targets';
import { type EditDeps, type Outcome, unchanged } from './plan';

/** One target's part of an edit. */
export interface TargetEdit {
  readonly outcome: Outcome & { readonly target: string };
  /** By paths from the git root. */
  readonly texts?: Texts;
  /** What the target named `of` must come to. That is the target itself, or the one that declares it. */
  readonly goal?: Goal & { readonly of: string };
}

/** Each target is worked out alone. One that needs a file which another has changed is worked out again after that. */
export async function editTargets(deps: EditDeps, edit: Edit, scope: Scope): Promise<TargetEdit[]> {
  const queue = new PQueue({ concurrency: 2 * availableParallelism() });
  const alone = await queue.addAll(scope.chosen.map((target) => () => editTarget(deps, edit, scope, target, {})));
  const [edits, texts]: [TargetEdit[], Record<string, string>] = [[], {}];
  for (const [at, first] of alone.entries()) {
    const clashes = Object.entries(first.texts ?? {}).some(([path, text]) => (texts[path] ?? text) !== text);
    const final = clashes ? await editTarget(deps, edit, scope, scope.chosen[at] as Target, texts) : first;
    Object.assign(texts, final.texts);
    edits.push(final);
  }
  return edits;
}

async function editTarget(
  deps: EditDeps,
  edit: Edit,
  scope: Scope,
  target: Target,
  earlier: Texts,
): Promise<TargetEdit> {
  try {
    const { outcome, ...rest } = await attempt(deps, edit, scope, target, earlier);
    return { ...rest, outcome: { ...outcome, target: target.name } };
  } catch (error) {
    if (!(error instanceof VerandaError)) throw error;
    return { outcome: { target: target.name, status: 'failed', message: error.message, notes: [] } };
  }
}

async function attempt(
  deps: EditDeps,
  edit: Edit,
  scope: Scope,
  target: Target,
  earlier: Texts,
): Promise<Omit<TargetEdit, 'outcome'> & { outcome: Outcome }> {
  const kind = kindOf(edit);
  const declaration =
    kind.subject === 'declarations' && target.kind !== 'flux-kustomization' ? target.declaration : undefined;
  const subject = declaration?.by ?? target;
  const isOfChart = target.kind === 'helm' || target.kind === 'flux-helm-release';
  const isLeftOut = !scope.isNamed && (kind.subject === 'output' || kind.subject === 'files');
  if (isLeftOut && isOfChart) return { outcome: MADE_BY_CHART };
  const output = await subject.build();
  if (output.text === undefined) {
    const message = `It is not built. ${output.reason}`;
    return { outcome: { status: scope.isNamed ? 'failed' : 'skipped', message, notes: [] } };
  }
  if (isLeftOut && target.declaration && output.releases.length > 0) return { outcome: MADE_BY_CHART };
  const { wanted, isMatched, notes } = await deps.compute(wantedOutput, deps.render, edit, output.text);
  const before = objectsOf(output);
  const goal = {
    of: subject.name,
    before,
    wanted: declaration ? wanted.map((it, at) => (isAbout(it, declaration.object) ? it : (before[at] ?? it))) : wanted,
  };
  if (isFilledByFlux(scope, subject, goal)) return { outcome: FILLED_BY_FLUX };
  const index: TargetIndex =
    Object.keys(earlier).length > 0 ? await new Experiment(scope.index, subject).with(earlier) : scope.index;
  const experiment = new Experiment(index, (await index.find(subject.name)) ?? subject);
  const applied = async (files: Files): Promise<Applied & { texts: Texts }> => {
    const result = await deps.compute(applyEdit, deps.render, edit, files);
    return {
      ...result,
      texts: textsOf(new Map([...result.files].filter(([path, file]) => !sameFile(file, files.get(path))))),
    };
  };
  const bounds: Bounds = {
    ...scope,
    mayWrite: (path, was, now) => scope.owns(path) && keepsEncrypted(was, now),
    tolerates: (path) => kind.tolerates?.(edit.spec, path) ?? true,
    async ways({ path, inputs }, files): Promise<Texts[]> {
      if (inputs.some((it) => isKustomizationPath(it) && folderOf(it) === path))
        return kind.inKustomization
          ? amendKustomization(files, path, (it) => kind.inKustomization?.(edit.spec, it))
          : [];
      const own = new Map([...files].filter(([file]) => inputs.includes(file) && isInside(file, path)));
      return output.releases.length > 0 || own.size === 0 ? [] : [(await applied(own)).texts];
    },
  };
  const { texts: reached, strays } = await reachGoal(experiment, goal, bounds);
  // A chart that kustomize inflates is named in no output.
  const inflates = kind.subject === 'declarations' && !declaration && output.releases.length > 0;
  const listed = inflates
    ? await applied(
        new Map(
          [...(await experiment.files()), ...filesFromTexts(reached)].filter(([path]) => isKustomizationPath(path)),
        ),
      )
    : undefined;
  const texts = { ...reached, ...listed?.texts };
  const foreign = Object.keys(texts).find((path) => !scope.owns(path));
  if (foreign) throw cannotEdit(`It is set in ${foreign}, which belongs to another package. Edit that.`);
  const isNew = Object.keys(texts).length > 0 || Object.keys(earlier).length > 0;
  if (!isNew) return { outcome: unchanged(isMatched || listed?.isMatched === true, notes) };
  const besides = strays[0]
    ? [`The same value also fills ${describeField(strays[0])}${strays.length > 1 ? ', and more' : ''}.`]
    : [];
  return {
    texts,
    goal: listed?.isMatched ? undefined : goal,
    outcome: { status: 'changed', message: 'Changed', notes: [...notes, ...besides] },
  };
}

/** A value in place of the variable would cut the folder off from every Kustomization that sets it. */
function isFilledByFlux({ all }: Scope, folder: Target, goal: Goal): boolean {
  return (
    !folder.declaration &&
    all.some(({ kind, path }) => kind === 'flux-kustomization' && path === folder.path) &&
    distanceOf(goal, goal.before).open.some(({ resource, path }) => stringAt(resource, ...path)?.includes('${'))
  );
}

const FILLED_BY_FLUX: Outcome = {
  status: 'unchanged',
  message: 'It holds a variable, so edit the Flux Kustomizations that fill that in',
  notes: [],
};

const MADE_BY_CHART: Outcome = {
  status: 'unchanged',
  message: 'A chart makes its resources, so it is left as it is',
  notes: [],
};

/** What an output would be after an edit. */
export async function wantedOutput(
  render: Renderer,
  edit: Edit,
  text: string,
): Promise<Omit<Applied, 'files'> & { wanted: ValueMap[] }> {
  const { files, ...rest } = await applyEdit(render, edit, filesFromTexts({ 'built.yaml': text }));
  return { ...rest, wanted: Object.values(textsOf(files)).flatMap((it) => builtResources(it)) };
}

/** Whether a resource is a release's own object, the source that this refers to, or a set that may have generated it. */
function isAbout(resource: ValueMap, object: ValueMap): boolean {
  const [own, source] = [identityOf(resource), mapAt(object, 'spec', 'chartRef')];
  if (own.kind === 'ApplicationSet')
    return object.kind === 'Application' || identityKey(own) === identityKey(identityOf(object));
  return (
    identityKey(own) === identityKey(identityOf(object)) ||
    (own.kind === source?.kind && own.name === stringAt(source, 'name'))
  );
}
