import { type Files, isError, KPTFILE, messageOf, type Problem, readPackage, textOf } from '@veranda/krm';
import type { ExternalRunner } from '../protocol/external';
import { Provenance } from '../provenance/provenance';
import type { RenderRequest, RenderResult, RenderStep } from '../render-result';
import { atItsOrigin, isAboutValue } from '../validation/findings';
import { DUPLICATE } from '../validation/output-faults';
import { collisionsMade, validatePackage } from '../validation/validate-package';
import { describeRun, placeOfStep, problemsOf } from './describe-run';
import { planSteps } from './plan-steps';
import { notRun, type Rendering, runStep, type StepRun } from './run-step';
import { Schedule } from './schedule';
import { Workspace } from './workspace';

export interface RenderOptions extends RenderRequest {
  /** Runs the functions that are not built in. Without it they make the render incomplete. */
  readonly runner?: ExternalRunner | undefined;
  /** Told of each step as it starts, so that whoever stops a runaway render can say where it was. */
  readonly onStep?: (step: Pick<RenderStep, 'function' | 'place'>) => void;
}

/** The result of a render that ended before it had anything else to show. */
function failedRender(files: Files, problems: readonly Problem[]): RenderResult {
  return { status: 'failed', files, problems, steps: [], origins: [] };
}

export async function renderPackage(files: Files, options: RenderOptions = {}): Promise<RenderResult> {
  const refusal = (code: string, message: string): RenderResult =>
    failedRender(files, [{ code, severity: 'error', message, file: KPTFILE, line: 1 }]);
  if (textOf(files.get(KPTFILE)) === undefined && files.get(KPTFILE)?.mode !== 'regular') {
    return refusal('no-kptfile', 'There is no Kptfile, so this folder is not a package. Add one at its top.');
  }
  try {
    return await render(files, options);
  } catch (error) {
    return refusal('render-failed', `The package could not be rendered: ${messageOf(error)}`);
  }
}

async function render(files: Files, options: RenderOptions): Promise<RenderResult> {
  const { explain, validate = true, waived = [], runner, onStep } = options;
  const { resources, problems } = readPackage(files);
  if (problems.some(isError)) return failedRender(files, problems);
  const [input, workspace] = [new Workspace(files, resources), new Workspace(files, resources)];
  const { steps: planned, savesOnFailure } = planSteps(workspace, resources, options.instead);
  const provenance = new Provenance();
  const rendering: Rendering = { workspace, schedule: new Schedule(planned), runner, waived, explain, provenance };

  const runs: StepRun[] = [];
  let failed = false;
  for (const step of planned) {
    if (!failed) onStep?.({ function: step.function, place: placeOfStep(input, step) });
    const run: StepRun = failed ? notRun(step, 'skipped') : await runStep(step, rendering);
    failed ||= run.outcome === 'failed';
    runs.push(run);
  }

  const output = failed ? undefined : workspace.files({ deleting: true });
  const found = output && validate ? validatePackage(output) : undefined;
  const collisions = output && found?.some(({ code }) => code === DUPLICATE) ? collisionsMade(files, output) : [];
  failed ||= collisions.length > 0;
  const shown = collisions.length > 0 || (failed && !savesOnFailure) ? input : workspace;
  const origins = explain || found?.some(isAboutValue) ? provenance.origins(shown) : [];
  const steps = runs.map((run) => describeRun(shown, run));
  const complete = steps.every(({ outcome }) => outcome !== 'unavailable');
  return {
    status: failed ? 'failed' : complete ? 'clean' : 'incomplete',
    files: output && !failed ? output : shown.files({ deleting: false }),
    problems: [...problems, ...steps.flatMap(problemsOf), ...collisions],
    ...(found && !failed && { findings: found.map((finding) => atItsOrigin(finding, origins, steps)) }),
    steps,
    origins: explain ? origins : [],
  };
}
