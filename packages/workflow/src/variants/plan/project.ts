import { type Files, formatProblem, isError, replaceResources, VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { withDocuments } from '../../records/documents';
import { type DesiredState, readDesiredState, requireObject, type Variant } from '../desired/desired-state';
import type { ObjectChange, ObjectPlan, PlannedTarget } from '../desired/variant-source';
import { type ControlObject, homeOf, isWrittenAlike, versionOf } from '../objects/control-object';
import { readSubmission } from '../objects/read-submission';
import { addressOf } from '../objects/specs';
import { withDeletions, withoutDeletions } from '../reconcile/deletions';
import { planErrors } from './errors';
import { editsOfCopies } from './followed-sources';

export interface Projection {
  readonly plan: ObjectPlan;
  readonly before: DesiredState;
  /** The control files after the change, and the objects that were sent. */
  readonly files: Files;
  readonly submitted: readonly ControlObject[];
}

const MOST_NAMED = 10;

/** A plan is followed by a preview of each target on screen, and all of them ask for the same projection. */
const latest = new WeakMap<Files, { request: string; projection: Projection }>();

/** Works out a change from the control files alone, so that no repository's state can make a target seem gone. */
export function project(current: Files, change: ObjectChange): Projection {
  const request = JSON.stringify([change.yaml, change.remove, change.versions, change.fromCluster]);
  const known = latest.get(current);
  const projection = known?.request === request ? known.projection : workOut(current, change);
  latest.set(current, { request, projection });
  return projection;
}

function workOut(current: Files, { yaml = '', remove = [], versions = {}, fromCluster }: ObjectChange): Projection {
  const before = readDesiredState(current);
  const { objects: submitted, problems } = readSubmission(yaml);
  if (problems.length > 0)
    return { before, files: current, submitted: [], plan: { problems, objects: [], targets: [], deletions: [] } };
  if (submitted.length + remove.length === 0)
    throw new VerandaError('invalid', 'no-objects', 'The YAML holds no object.');
  checkVersions(before, versions);

  const sent = new Set(submitted.map(({ key }) => key));
  const removed = [...new Set(remove)].filter((key) => !sent.has(key)).map((key) => requireObject(before, key));
  const replaced = submitted.flatMap(({ key, document }) => {
    const old = before.objects.get(key);
    return old ? [[old, document] as const] : [];
  });
  const files = withDocuments(
    replaceResources(current, [...replaced, ...removed.map((object) => [object, null] as const)]),
    submitted.filter(({ key }) => !before.objects.has(key)).map((object) => [homeOf(object), object.document]),
  );
  const after = readDesiredState(files);
  const actionFor = ({ key }: ControlObject): 'create' | 'change' | 'keep' => {
    const old = before.objects.get(key);
    return !old ? 'create' : isWrittenAlike(old, after.objects.get(key)) ? 'keep' : 'change';
  };
  const found = [
    ...planErrors(before, after, submitted),
    ...(fromCluster ? [] : editsOfCopies(before, after, submitted)),
  ];
  // A set that fails yields fewer variants, which must never be offered as deletions.
  const targets = found.length > 0 ? [] : plannedTargets(before, after);
  const plan = {
    problems: found,
    objects: [
      ...submitted.map((object) => ({
        key: object.key,
        action: actionFor(object),
        version: versionIn(before, object.key),
      })),
      ...removed.map(({ key }) => ({ key, action: 'delete' as const, version: versionIn(before, key) })),
    ],
    targets,
    deletions: targets.filter(({ action }) => action === 'delete').map(addressOf),
  };
  return { plan, before, files, submitted };
}

/** The files to commit for a plan that is sound and whose deletions are all confirmed. */
export function confirmedFiles(
  { plan, files }: Projection,
  confirmed: readonly string[],
  confirmedBy: Actor,
  reason?: string,
): Files {
  refuseErrors(plan);
  const accepted = new Set(confirmed);
  const open = plan.deletions.filter((address) => !accepted.has(address));
  if (open.length > 0) {
    const more = open.length > MOST_NAMED ? ` and ${open.length - MOST_NAMED} more` : '';
    const message = `This would delete ${open.slice(0, MOST_NAMED).join(', ')}${more}. Nothing was changed. To go ahead, list them in \`confirmDeletions\`.`;
    throw new VerandaError('conflict', 'unconfirmed-deletions', message, { deletions: plan.deletions });
  }
  const deletions = plan.targets.flatMap(({ action, ...target }) =>
    action === 'delete' ? [{ ...target, confirmedBy, reason }] : [],
  );
  return withDeletions(withoutDeletions(files, plan.targets), deletions);
}

export function refuseErrors({ problems }: ObjectPlan): void {
  const errors = problems.filter(isError);
  if (errors.length === 0) return;
  throw new VerandaError('invalid', 'bad-objects', errors.slice(0, MOST_NAMED).map(formatProblem).join('\n'), {
    problems: errors,
  });
}

function versionIn({ objects }: DesiredState, key: string): string | null {
  const object = objects.get(key);
  return object ? versionOf(object) : null;
}

function checkVersions(desired: DesiredState, versions: NonNullable<ObjectChange['versions']>): void {
  for (const [key, seen] of Object.entries(versions)) {
    if (versionIn(desired, key) === seen) continue;
    if (seen === null)
      throw new VerandaError('conflict', 'name-taken', `${key} exists. Choose another name, or edit that one.`);
    throw new VerandaError(
      'conflict',
      'stale-version',
      `${key} has changed since you opened it. Look at it again, and repeat your change.`,
    );
  }
}

function plannedTargets(before: DesiredState, after: DesiredState): PlannedTarget[] {
  const byPackage = ({ variants }: DesiredState): Map<string, Variant> =>
    new Map([...variants.values()].map((variant) => [addressOf(variant.spec.downstream), variant]));
  const [old, next] = [byPackage(before), byPackage(after)];
  const target = ({ name, spec }: Variant, action: PlannedTarget['action']): PlannedTarget => ({
    variant: name,
    repo: spec.downstream.repo,
    package: spec.downstream.package,
    action,
  });
  const gone = [...old]
    .filter(([address]) => !next.has(address))
    .map(([, variant]) => {
      const { deletionPolicy, downstream } = variant.spec;
      return target(
        variant,
        deletionPolicy === 'orphan' || !after.objects.has(`Repository/${downstream.repo}`) ? 'orphan' : 'delete',
      );
    });
  const changed = [...next].flatMap(([address, variant]) => {
    const earlier = old.get(address);
    return earlier?.digest === variant.digest && earlier.name === variant.name
      ? []
      : [target(variant, earlier ? 'change' : 'create')];
  });
  return [...gone, ...changed];
}
