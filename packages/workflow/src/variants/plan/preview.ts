import { formatProblem, isError } from '@veranda/krm';
import { revisionName } from '@veranda/store';
import type { Reader } from '../../catalog/reader';
import { judgeGates } from '../../checks/list/gates';
import { renderAs } from '../../checks/output/rendering';
import { readinessIn } from '../../checks/readiness/readiness';
import { validate } from '../../checks/validation/validation';
import { kptfileOf } from '../../files/ownership';
import { plainFiles } from '../../files/plain-files';
import { conflictProblems } from '../../merging/conflicts';
import type { Comparison } from '../../revisions/compare/compare';
import { storedForm } from '../../revisions/saving/save-content';
import { type DesiredState, requireVariant } from '../desired/desired-state';
import { blockingConditionOf, observe, type Reconcilable } from '../desired/observed-state';
import { nextChange, type VariantDeps } from '../reconcile/next-change';
import { awaitingReview } from '../reconcile/status';
import { awaitsRegistration } from './warnings';

export interface Preview extends Comparison {
  /** What would keep the package from being written, or its draft from being proposed. */
  readonly warnings: readonly string[];
}

/** What the reconciler would make of a variant's package, rendered, against the package as it is, else its upstream. */
export async function previewVariant(
  deps: VariantDeps,
  desired: DesiredState,
  variantName: string,
  reader: Reader,
): Promise<Preview> {
  const variant = requireVariant(desired, variantName);
  const observed = observe(deps.catalog, variant);
  const blocking = blockingConditionOf(observed);
  const { draft, published, nextWorkspace } = observed;
  const target = draft ?? published;
  if (blocking) {
    const warning = awaitsRegistration(blocking, variant, desired)
      ? 'This change also registers its repository, which is read only after that. There is no diff yet.'
      : blocking.message;
    return { against: target?.label, files: [], changes: [], warnings: [warning] };
  }
  const reconcilable = observed as Reconcilable;
  const change = await nextChange(deps, reconcilable);
  if (!change) return { against: target?.label, files: [], changes: [], warnings: [] };

  // All of a new package is new, so what tells its reader more is how it departs from the blueprint.
  const before = target ? plainFiles(await target.files()) : await deps.blueprints.filesOf(reconcilable.upstream);
  const { repository, label } = target ?? reconcilable.upstream;
  const against = `${repository.settings.name}/${label}`;
  if (change === 'discard')
    return {
      ...(await deps.comparer.compare(before, (await published?.files()) ?? new Map())),
      against,
      warnings: [],
    };
  const { repo, package: name } = variant.spec.downstream;
  const id = draft?.id ?? revisionName(repo, { package: name, workspace: nextWorkspace });
  const render = await renderAs(deps, id, change.content.files);
  const subject = {
    id,
    owner: { repository: reconcilable.home, stored: {} },
    files: change.content.files,
    render,
    isFinal: false,
    published: async () => published?.files(),
  };
  // Findings quote what remote bases hold.
  const { findings = [] } = (await validate({ ...deps, reader }, subject)) ?? {};
  const files = await storedForm(deps, id, { files: change.content.files, merges: [] }, draft && { revision: draft });
  const gates = judgeGates(files, readinessIn(kptfileOf(files)), true);
  const warnings = [
    ...(draft?.stored.lifecycle === 'Proposed' ? [awaitingReview(draft).message] : []),
    ...render.problems.filter(isError).map((problem) => `Render: ${formatProblem(problem)}`),
    ...findings.filter(isError).map((finding) => `Invalid output: ${formatProblem(finding)}`),
    ...gates.findings.map(({ message }) => `Readiness gate ${message}`),
    ...(await conflictProblems(deps, change.content.merges)).map(
      ({ file, message }) => `Conflict in ${file}: ${message}`,
    ),
  ];
  return { ...(await deps.comparer.compare(before, files)), against, warnings };
}
