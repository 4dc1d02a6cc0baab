import { z } from 'zod';
import { actor, pageOf, pageQuery } from './common';
import type { RouteTable } from './route';

export const activity = z
  .object({
    id: z.string(),
    at: z.string(),
    by: actor,
    action: z.string().describe('Such as `Approve`.'),
    subject: z.string(),
    repository: z.string().nullable().describe('Null for what concerns no single repository.'),
    revision: z.string().nullable(),
  })
  .meta({ id: 'Activity' });

export const activityRoutes = {
  'GET /activity': {
    summary: 'Who changed what through Veranda, newest first',
    query: z.object({
      ...pageQuery,
      q: pageQuery.q.describe('Words that must all occur in the person, action or subject.'),
    }),
    answer: pageOf(activity),
  },
} satisfies RouteTable;

export type Activity = z.infer<typeof activity>;
