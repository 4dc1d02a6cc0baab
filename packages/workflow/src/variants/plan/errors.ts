import type { Problem } from '@veranda/krm';
import { remoteKey } from '@veranda/store';
import { settingsOf } from '../../records/repository-objects';
import type { DesiredState } from '../desired/desired-state';
import { type ControlObject, problemAt } from '../objects/control-object';
import { SUBMITTED } from '../objects/read-submission';
import { BAD_TEMPLATE } from '../sets/expand-set';

/** The problems of what was sent, at its own lines, and those that it causes in other objects. */
export function planErrors(before: DesiredState, after: DesiredState, submitted: readonly ControlObject[]): Problem[] {
  const sent = new Map(submitted.map((object) => [object.key, object]));
  const problems = [...after.problemsOf].flatMap(([key, found]) => {
    const [stored, original] = [after.objects.get(key), sent.get(key)];
    if (!stored || !original) return caused(before, after, key);
    return found.map((problem) =>
      problem.file === stored.file
        ? { ...problem, file: SUBMITTED, line: problem.line - stored.line + original.line }
        : problem,
    );
  });
  return [...problems, ...twinRepositories(after, submitted)];
}

/** A set that fails already may be fixed target by target, but must not come to fail for one more. */
function caused(before: DesiredState, after: DesiredState, key: string): Problem[] {
  const known = new Set(before.problemsOf.get(key)?.map(({ message }) => message));
  const failedBefore = new Set(before.failedTargets.get(key));
  const failsForMore = after.failedTargets.get(key)?.some((target) => !failedBefore.has(target));
  return (after.problemsOf.get(key) ?? []).filter(({ code, message }) =>
    code === BAD_TEMPLATE ? failsForMore : !known.has(message),
  );
}

function twinRepositories({ objects }: DesiredState, submitted: readonly ControlObject[]): Problem[] {
  const sent = submitted.filter(({ role }) => role === 'repository');
  if (sent.length === 0) return [];
  const keys = new Set(sent.map(({ key }) => key));
  const others = [...objects.values()].filter(({ role, key }) => role === 'repository' && !keys.has(key));
  const names = new Map(others.map((object) => [placeOf(object), object.name]));
  return sent.flatMap((object) => {
    const twin = names.get(placeOf(object));
    names.set(placeOf(object), twin ?? object.name);
    const message = `That branch and directory are also registered as "${twin}".`;
    return twin ? [problemAt(object, ['spec', 'git'], 'already-registered', message)] : [];
  });
}

export function placeOf({ value }: ControlObject): string {
  const { url, branch, directory } = settingsOf(value);
  return [remoteKey(url), branch, directory].join('\n');
}
