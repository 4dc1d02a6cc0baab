import type { Problem } from '@veranda/krm';
import { settingsOf } from '../../records/repository-objects';
import { type DesiredState, readDesiredState, type Variant } from '../desired/desired-state';
import { type BlockingCondition, blockingConditionOf, observe } from '../desired/observed-state';
import { type ControlObject, problemAt } from '../objects/control-object';
import type { VariantDeps } from '../reconcile/next-change';
import { placeOf } from './errors';
import type { Projection } from './project';

/** What will keep the submitted variants from working. None of it is refused, since objects may come in any order. */
export function planWarnings(
  { catalog, credentials }: VariantDeps,
  { before, files, submitted }: Projection,
): Problem[] {
  const after = readDesiredState(files);
  const sent = new Map(submitted.map((object) => [object.key, object]));
  const warnings = new Map<string, Problem>();
  const warn = (object: ControlObject, code: string, field: string, message: string): void => {
    const path = ['spec', object.role === 'set' && field !== 'upstream' ? 'targets' : field];
    if (!warnings.has(object.key + code))
      warnings.set(object.key + code, problemAt(object, path, code, message, 'warning'));
  };
  const idle = new Set(submitted.filter(({ role }) => role === 'set'));
  for (const variant of after.variants.values()) {
    const object = sent.get(variant.object.key);
    if (!object) continue;
    idle.delete(object);
    const { upstream } = variant.spec;
    const observed = observe(catalog, variant);
    const blocking = blockingConditionOf(observed);
    if (blocking?.stalls && !awaitsRegistration(blocking, variant, after))
      warn(object, 'stalled', observed.upstream ? 'downstream' : 'upstream', blocking.message);
    if (observed.upstream && !upstream.workspaceName) {
      warn(
        object,
        'no-workspace-name',
        'upstream',
        `Porch ignores \`revision\`. For this to work on a cluster too, add \`workspaceName: ${observed.upstream.stored.workspace}\`.`,
      );
    }
  }
  for (const set of idle) warn(set, 'no-targets', 'targets', 'Nothing matches these targets yet.');
  for (const object of submitted.filter(({ role }) => role === 'repository')) {
    const objection = credentials.objectionTo(settingsOf(object.value));
    if (objection) warn(object, objection.code, 'git', objection.message);
  }
  return [...warnings.values(), ...repositoriesInUse(before, after, sent)];
}

/** Whether all that a variant lacks is a repository that comes with the same change. */
export function awaitsRegistration(
  { reason }: BlockingCondition,
  { spec }: Variant,
  { objects }: DesiredState,
): boolean {
  return (
    reason === 'RepositoryNotFound' &&
    [spec.upstream, spec.downstream].every(({ repo }) => objects.has(`Repository/${repo}`))
  );
}

/** Removing or repointing a repository leaves its variants' specs as they are, so no target would tell of it. */
function repositoriesInUse(
  before: DesiredState,
  after: DesiredState,
  sent: ReadonlyMap<string, ControlObject>,
): Problem[] {
  const users = new Map<string, number>();
  for (const { spec } of after.variants.values())
    for (const repo of new Set([spec.upstream.repo, spec.downstream.repo])) users.set(repo, (users.get(repo) ?? 0) + 1);
  return [...users].flatMap(([name, count]) => {
    const key = `Repository/${name}`;
    const [old, next] = [before.objects.get(key), sent.get(key)];
    if (!old || (next ? placeOf(next) === placeOf(old) : after.objects.has(key))) return [];
    const who = count === 1 ? '1 variant uses' : `${count} variants use`;
    const message = next
      ? `${who} ${name}, and will work on whatever is at the new place. Nothing is moved or deleted at the old one.`
      : `${who} ${name}, and will stall without it.`;
    return problemAt(next ?? old, ['spec', 'git'], 'repository-in-use', message, 'warning');
  });
}
