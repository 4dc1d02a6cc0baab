import { type Compute, filesFromTexts, textOf } from '@veranda/krm';
import { loadFiles } from '@veranda/store';
import {
  type Difference,
  differenceOf,
  groupsOf,
  type ImageChange,
  lineOf,
  NO_DIFFERENCE,
  type ResourceChange,
  siteWordsOf,
  type Target,
  type TargetChange,
  type TargetOutput,
} from '@veranda/targets';
import type { ComputeDeps } from '../../basics/dependencies';
import type { Revision } from '../../catalog/revision';
import { findStoredSecrets, secretsOf } from '../../catalog/revision-secrets';
import { BUILT, secretDocumentsIn, withHelmValues } from '../../secrets/built-secrets';
import { type FoundSecrets, NO_SECRETS } from '../../secrets/find-secrets';
import { Secrets } from '../../secrets/secrets';
import { indexOf, type TargetDeps, targetNamed } from '../../targets/indexes';
import type { States } from '../../targets/revision-impact';
import { type Comparison, comparisonOf } from './compare';

/** Targets with the same difference. It is shown as the first of them has it. */
export interface ImpactGroup extends Omit<Comparison, 'against'>, Pick<TargetChange, 'status' | 'reason' | 'isWorse'> {
  readonly targets: readonly Target[];
  readonly images: readonly ImageChange[];
  readonly first: TargetChange;
}

/** A reason has its secrets masked. The files and changes say where theirs are. */
export async function describeImpact(
  compute: Compute,
  states: States,
  changes: readonly TargetChange[],
): Promise<ImpactGroup[]> {
  if (changes.length === 0) return [];
  const known = await secretsOfChanges(compute, states, changes);
  const secrets = new Secrets(known);
  const groups = groupsOf(changes).map(async ([first, ...rest]): Promise<ImpactGroup> => {
    const { status, reason, isWorse, difference } = first;
    return {
      status,
      reason: reason && secrets.message(reason),
      isWorse,
      first,
      targets: [first, ...rest].map(({ target }) => target),
      images: difference.images,
      ...(await compute(comparisonOf, undefined, difference.before, difference.after, known)),
    };
  });
  return Promise.all(groups);
}

/**
 * The secret values of the changed targets, in their sources and in their output. All count for each, since a release's
 * values are in one target and its Secrets in another.
 */
export async function secretsOfChanges(
  compute: Compute,
  states: States,
  changes: readonly TargetChange[],
): Promise<FoundSecrets> {
  const inputs = new Set(
    changes.flatMap(({ before, after }) =>
      [before, after].flatMap((it) => (it ? lineOf(it) : [])).flatMap((it) => it.inputs),
    ),
  );
  const sources = [states.before, states.after].map(({ layout }) =>
    loadFiles(
      layout.snapshot,
      layout.secretSources().filter((path) => inputs.has(path)),
    ),
  );
  return withBuiltSecrets(
    compute,
    await compute(findStoredSecrets, await Promise.all(sources), NO_SECRETS),
    changes.flatMap(({ outputs }) => [outputs.before, outputs.after]),
    changes.map(({ difference }) => difference),
  );
}

export async function compareBuilt(
  compute: Compute,
  difference: Difference,
  outputs: readonly (TargetOutput | undefined)[],
  known: FoundSecrets,
): Promise<Omit<Comparison, 'against'>> {
  const found = await withBuiltSecrets(compute, known, outputs, [difference]);
  return compute(comparisonOf, undefined, difference.before, difference.after, found);
}

/** A Secret that has not changed still tells what to mask in a resource that has. */
async function withBuiltSecrets(
  compute: Compute,
  known: FoundSecrets,
  outputs: readonly (TargetOutput | undefined)[],
  differences: readonly Difference[],
): Promise<FoundSecrets> {
  const secrets = secretDocumentsIn(outputs.flatMap((output) => output?.text ?? []));
  if (secrets === '') return known;
  return withHelmValues(
    await compute(findStoredSecrets, [filesFromTexts({ [BUILT]: secrets })], known),
    differences.flatMap(({ before, after }) => [...before.values(), ...after.values()].map((it) => textOf(it) ?? '')),
  );
}

interface TargetIn {
  readonly revision: Revision;
  readonly name: string;
}

/** How one target differs from another. A namespace, a prefix or a suffix does not keep two resources from being paired. */
export async function compareTargets(
  deps: TargetDeps,
  ...sides: [from: TargetIn, to: TargetIn]
): Promise<Omit<Comparison, 'against'> & Pick<Difference, 'images'> & { notes: string[] }> {
  // Under different rules, equal files could build differently.
  const stored = { isUntrusted: sides.some(({ revision }) => revision.stored.isUntrusted) };
  const pair = await Promise.all(
    sides.map(async ({ revision, name }) => {
      const index = await indexOf(
        deps,
        { repository: revision.repository, stored },
        (await revision.surroundings()).own,
      );
      return targetNamed(await index.all(), name, revision);
    }),
  );
  const { difference, outputs, notes } = await differenceBetween(deps, ...pair);
  return {
    notes,
    images: difference.images,
    ...(await compareBuilt(
      deps.compute,
      difference,
      outputs,
      await secretsOf(
        deps.compute,
        sides.map(({ revision }) => revision),
      ),
    )),
  };
}

export async function differenceBetween(
  deps: ComputeDeps,
  ...pair: Target[]
): Promise<{ difference: Difference; outputs: TargetOutput[]; notes: string[] }> {
  const outputs = await Promise.all(pair.map((target) => target.build()));
  const notes = outputs.flatMap(({ reason }, at) => (reason ? `${pair[at]?.name}: ${reason}` : []));
  const [was, now] = outputs.map(({ text }) => text);
  const difference =
    was === undefined || now === undefined
      ? NO_DIFFERENCE
      : await deps.compute(differenceOf, was, now, pair.flatMap(siteWordsOf), true);
  return { difference, outputs, notes };
}

/** An impact as scripts get it, with each reason as its group has masked it. */
export function impactedTargets(
  changes: readonly TargetChange[],
  groups: readonly Pick<ImpactGroup, 'targets' | 'reason'>[],
): (Pick<Target, 'name' | 'path' | 'kind'> &
  Pick<TargetChange, 'status'> & { reason?: string; resources: ResourceChange[] })[] {
  const reasons = new Map(
    groups.flatMap(({ targets, reason }) =>
      targets.map(({ name, path }) => [name, targets[0]?.path ? reason?.replaceAll(targets[0].path, path) : reason]),
    ),
  );
  return changes.map(({ target: { name, path, kind }, status, difference }) => ({
    name,
    path: path || '.',
    kind,
    status,
    reason: reasons.get(name),
    resources: [...difference.resources],
  }));
}
