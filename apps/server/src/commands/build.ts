import {
  type Files,
  formatProblem,
  isError,
  isInside,
  isKustomizationPath,
  joinPaths,
  type Problem,
  relativeTo,
  VerandaError,
} from '@veranda/krm';
import { hasKustomization, withFolder } from '@veranda/kustomize';
import { atItsOrigin, type OutputFinding } from '@veranda/render';
import { type Source, sourceOf } from '@veranda/targets';
import { openTarget, packageAround, type Target } from '../building/targets';
import { openTools, type ToolFlags } from '../building/tools';
import { pauseOptimiser, resumeOptimiser } from '../optimiser';
import type { RenderCommandOptions } from './render';

export interface BuildFlags extends ToolFlags {
  readonly strict?: boolean;
}

/** `veranda build`. Gives the exit code; manifests go to stdout, and only if all went well. */
export async function runBuild(name: string, flags: BuildFlags & { readonly workerScript: URL }): Promise<number> {
  pauseOptimiser();
  const {
    config: { functions },
    git,
    builder,
    fetching,
    close,
  } = openTools(flags);
  const { kustomize } = builder;
  let label = '';
  try {
    const target = await openTarget(name, { git, kustomize }, fetching);
    const { folder } = target;
    label = target.label;
    const root = await packageAround(target);
    const rendering = { functions, workerScript: flags.workerScript };
    const files = root === undefined ? undefined : await rendered(target, root, rendering);
    const source = root === undefined || !files ? target : withRendered(target, root, files);
    const built = await builder.build(source, folder, {
      ...fetching,
      label,
      checksPatches: true,
      standsAlone: true,
    });
    const isRefused = flags.strict && built.problems.length > 0;
    report(isRefused ? built.problems.map((it) => ({ ...it, severity: 'error' })) : built.problems, label, '');
    if (isRefused) throw new VerandaError('invalid', 'build-failed', 'The build failed.');
    if (
      !(await hasKustomization(source.tree, folder)) &&
      [...(await source.read(folder)).keys()].some(isKustomizationPath)
    )
      console.error('Kustomizations in its folders were not run. To build one, name its folder.');
    reportFindings(await atOrigins(await built.findings(), target, root, rendering), label, flags.strict);
    process.stdout.write(await built.text());
    return 0;
  } catch (error) {
    if (!(error instanceof VerandaError)) throw error;
    report((error.details.problems ?? []) as Problem[], label, '');
    console.error(error.code === 'bad-manifests' ? 'The build failed.' : error.message);
    return 1;
  } finally {
    await close();
  }
}

function withRendered({ tree }: Target, root: string, files: Files): Source {
  return { tree: withFolder(tree, root, files), read: (folder) => sourceOf(files).read(relativeTo(folder, root)) };
}

async function rendered(target: Target, root: string, options: RenderCommandOptions): Promise<Files> {
  // Nothing counts a render's work, which may be long.
  resumeOptimiser();
  const { render } = await import('./render');
  const { status, files, problems, findings = [] } = await render(await target.read(root), options);
  const introduced = findings.filter((finding) => finding.isNewlySet && isError(finding));
  report([...problems, ...introduced], target.label, root);
  if (status === 'clean' && introduced.length === 0) return files;
  const outcome = status === 'incomplete' ? 'is incomplete' : 'failed';
  throw new VerandaError(
    'invalid',
    `render-${status === 'incomplete' ? status : 'failed'}`,
    `The render of ${target.label}${root} ${outcome}.`,
  );
}

/** Only an explained render tells which setter gave a value, so one is made when there is something to place. */
async function atOrigins(
  findings: readonly OutputFinding[],
  target: Target,
  root: string | undefined,
  options: RenderCommandOptions,
): Promise<readonly OutputFinding[]> {
  if (root === undefined || !findings.some(isError)) return findings;
  const { render } = await import('./render');
  const { origins, steps } = await render(await target.read(root), { ...options, json: true });
  return findings.map((finding) => {
    if (!isInside(finding.file, root)) return finding;
    const placed = atItsOrigin({ ...finding, file: relativeTo(finding.file, root) }, origins, steps);
    return { ...placed, file: joinPaths(root, placed.file) };
  });
}

/** As for a draft, what was wrong before does not stop a build. The folder may also be a base that overlays complete. */
function reportFindings(found: readonly Problem[], label: string, strict = false): void {
  report(strict ? found : found.map((finding) => ({ ...finding, severity: 'warning' })), label, '');
  if (strict && found.some(isError)) throw new VerandaError('invalid', 'invalid-output', 'The output is invalid.');
}

function report(problems: readonly Problem[], label: string, folder: string): void {
  for (const problem of problems) {
    const message = `${problem.severity}: ${problem.message}`;
    console.error(formatProblem({ ...problem, file: label + joinPaths(folder, problem.file), message }));
  }
}
