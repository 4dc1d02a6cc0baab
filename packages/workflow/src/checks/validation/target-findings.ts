import {
  fingerprint,
  groupBy,
  identityLabel,
  identityOf,
  isError,
  isInside,
  relativeTo,
  remembered,
} from '@veranda/krm';
import type { OutputFinding } from '@veranda/render';
import { digestOf, loadFiles } from '@veranda/store';
import {
  builtLabels,
  findingsInBuild,
  INCOMPLETE,
  lineOf,
  objectsOf,
  type TargetChange,
  type TargetIndex,
  type TargetOutput,
  VARYING_MARK,
} from '@veranda/targets';
import type { ComputeDeps } from '../../basics/dependencies';
import { countOf } from '../../basics/words';
import type { Revision } from '../../catalog/revision';
import type { Waiver } from '../../records/waivers';
import type { States } from '../../targets/revision-impact';
import type { BuildDeps } from '../output/manifests';
import { introducedIn } from './introduced';
import { objectPatchFindings } from './object-patches';
import { unreadManifests } from './unread-manifests';
import { type Finding, findingWaiverName } from './validation';

/** An output is one object for as long as it is cached, and each check of a revision would judge it again. */
const faults = remembered((_output: TargetOutput): { found?: Promise<OutputFinding[]> } => ({}));

/** What is wrong with the targets that a change reaches. Only what it introduces or worsens is an error. */
export async function findingsOfTargets(
  deps: BuildDeps,
  revision: Revision,
  states: States,
  changes: readonly TargetChange[],
): Promise<Finding[]> {
  const waivers = await deps.waivers.applyingTo(revision.id);
  return toldOnce(await faultsOfTargets(deps, states, changes), waivers, revision.folder);
}

/** For each target, by paths from the git root. */
export async function faultsOfTargets(
  deps: ComputeDeps,
  states: States,
  changes: readonly TargetChange[],
): Promise<Finding[]> {
  const index = states.after;
  const found = await Promise.all(
    changes.map(async (change) => [
      ...buildFindings(change),
      ...(await objectPatchFindings(index, change)),
      ...(await outputFindings(deps, index, change)),
    ]),
  );
  return [...found.flat(), ...(await unreadManifests(deps.compute, states))];
}

/** A fault in a base shows in every overlay, and is told once. Paths then count from `folder`, and errors come first. */
export function toldOnce(findings: readonly Finding[], waivers: readonly Waiver[], folder: string): Finding[] {
  const distinct = groupBy(findings, ({ file, line, message, severity, waiverName }) =>
    [file, line, message, severity, waiverName].join('\n'),
  );
  return [...distinct.values()]
    .flatMap(([first, ...rest]): Finding[] => {
      if (!first) return [];
      const waiver = waivers.find((one) => one.function === first.waiverName);
      const others = rest.length > 0 ? ` and ${countOf(rest.length, 'other target')}` : '';
      const where = first.overlay === folder && !others ? '' : `In ${first.overlay}${others}: `;
      const message = `${where}${first.message}${waiver ? ` Waived by ${waiver.by.name}: ${waiver.reason}` : ''}`;
      const file = isInside(first.file, folder) ? relativeTo(first.file, folder) : `/${first.file}`;
      return [{ ...first, file, message, ...(waiver && { severity: 'warning', waiverId: waiver.id }) }];
    })
    .sort((a, b) => Number(isError(b)) - Number(isError(a)));
}

/** The name under which a target that cannot be built here is waived, if it would block. */
export function waiverNameOfTarget({ status, reason = '', isWorse, outputs }: TargetChange): string | undefined {
  // Nothing has shown what a fork does to it, and that must not pass for a clean result.
  const isUnseen = outputs.before?.isWithheld || outputs.after?.isWithheld;
  // A new target that lacks only some values can be reviewed for the rest.
  const isReviewable = !outputs.before && outputs.after?.text !== undefined;
  return status === 'incomplete' && (isUnseen || (isWorse && !isReviewable))
    ? `target-${digestOf([reason])}`
    : undefined;
}

function buildFindings(change: TargetChange): Finding[] {
  const { target, status, reason = '', isWorse } = change;
  if (status !== 'failed' && status !== 'incomplete') return [];
  const inputs = lineOf(target).flatMap((it) => it.inputs);
  const named = [...reason.matchAll(/([^\s("':]+):(\d+)/g)].find(([, path = '']) => inputs.includes(path));
  const [, file = inputs[0] ?? '', line = 1] = named ?? [];
  const waiverName = waiverNameOfTarget(change);
  const blocks = status === 'failed' ? isWorse : waiverName !== undefined;
  const lead =
    status === 'incomplete' ? 'Its effect is not fully known. ' : isWorse ? '' : 'It did not build before either. ';
  const message = lead + (named?.index === 0 ? reason.slice(named[0].length + 2) : reason);
  return [
    {
      code: status === 'failed' ? 'build-failed' : INCOMPLETE,
      severity: blocks ? 'error' : 'warning',
      message,
      file,
      line: Number(line),
      overlay: target.name,
      ...(waiverName && { waiverName }),
    },
  ];
}

async function outputFindings(
  { compute }: ComputeDeps,
  { layout }: TargetIndex,
  { target, outputs, difference }: TargetChange,
): Promise<Finding[]> {
  const { before, after } = outputs;
  if (after?.text === undefined || difference.after.size === 0) return [];
  const faultsOf = (output: TargetOutput | undefined): Promise<OutputFinding[]> | [] => {
    if (output?.text === undefined) return [];
    const known = faults(output);
    known.found ??= compute(findingsInBuild, output.text, new Map());
    return known.found;
  };
  const [old, now] = await Promise.all([faultsOf(before), faultsOf(after)]);
  if (!now.some(isError)) return [];

  const inputs = await loadFiles(
    layout.snapshot,
    lineOf(target).flatMap((it) => it.inputs),
  );
  const placed = await compute(findingsInBuild, after.text, inputs);
  const resources = (): Promise<string[]> => compute(builtLabels, after.text ?? '');
  // A mark, or a variable that is not filled in, stands for a value that may well be valid.
  const unknown = new Set(
    objectsOf(after)
      .filter(
        (it) => fingerprint(it).includes(VARYING_MARK) || (after.status !== 'built' && fingerprint(it).includes('${')),
      )
      .map((it) => identityLabel(identityOf(it))),
  );
  const introduced = await introducedIn({ overlay: target.name, findings: placed.filter(isError), resources }, old);
  return [...introduced]
    .filter(({ resource }) => !unknown.has(resource))
    .map((found) => {
      const { code, severity, message, file, line } = found;
      return {
        code,
        severity,
        message,
        file: file || ([...inputs.keys()][0] ?? ''),
        line,
        overlay: target.name,
        waiverName: findingWaiverName(found),
      };
    });
}
