import type { Activity } from '@veranda/api';
import { repositoryOf } from '@veranda/workflow';
import { deeds, type WriteKey } from './deeds';

/** What some answers of writes have. */
interface Answer {
  readonly id?: string;
  readonly name?: string;
  readonly title?: string;
  readonly objects?: readonly { readonly key: string }[];
}

type Description = Pick<Activity, 'action' | 'subject' | 'repository' | 'revision'>;

const MOST_NAMED = 5;

/** Undefined for a route that changes nothing. */
export function describeWrite(route: string, params: Record<string, unknown>, given: unknown): Description | undefined {
  const action = deeds[route as WriteKey];
  if (!action) return undefined;
  const answer = (given ?? {}) as Answer;
  const named = String(params.id ?? params.name ?? answer.name ?? answer.id ?? '');
  if (route.includes(' /revisions'))
    return { action, subject: named, repository: repositoryOf(named), revision: named };
  const subject = answer.title ?? (answer.objects ? keysOf(answer.objects) : named);
  return { action, subject, repository: route.includes(' /repositories') ? named : null, revision: null };
}

function keysOf(objects: NonNullable<Answer['objects']>): string {
  const keys = objects.slice(0, MOST_NAMED).map(({ key }) => key);
  return keys.join(', ') + (objects.length > MOST_NAMED ? ` and ${objects.length - MOST_NAMED} more` : '');
}
