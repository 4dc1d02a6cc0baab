import { z } from 'zod';
import { change } from './review';
import type { RouteTable } from './route';

export const place = z
  .strictObject({
    repository: z.string().min(1).max(1000),
    package: z.string().min(1).max(1000),
    target: z.string().max(1000).optional().describe('By name. Without it, the whole package.'),
  })
  .meta({ id: 'Place' });

const named = z
  .array(z.strictObject({ file: z.string().optional(), resource: z.string().nullable(), field: z.string() }))
  .max(1000);

export const promotion = z.strictObject({
  from: place,
  commit: z
    .string()
    .regex(/^[\da-f]{40,64}$/, 'Give a whole commit id')
    .optional()
    .describe('The state of `from` that you looked at. By default, its latest.'),
  leave: named.optional().describe('Changes that are to stay behind for good.'),
  only: named.min(1).optional().describe('In place of what has changed: these differences of the built output.'),
});

const backlog = z
  .object({
    from: place,
    to: place,
    changes: z.int().nullable().describe('Null until it has been worked out.'),
    draft: z.string().nullable().describe('An open draft that promotes it.'),
  })
  .meta({ id: 'Backlog' });

export const promotionRoutes = {
  'GET /promotions': {
    summary: 'How much waits to move on, from each environment to the next',
    query: z.object({ repository: z.string().optional().describe('Only into this one.') }),
    answer: z.object({ items: z.array(backlog) }),
  },
  'POST /promotions/changes': {
    summary: 'What has changed in one environment that another has not taken in. It writes nothing',
    body: z.strictObject({ from: place, to: place }),
    answer: z.object({
      commit: z.string(),
      since: z.object({
        commit: z.string(),
        reason: z
          .enum(['promoted', 'present', 'first'])
          .describe('It was promoted last, its changes are there already, or both first existed then.'),
      }),
      changes: z.array(change),
      notes: z.array(z.string()),
    }),
  },
} satisfies RouteTable;

export type Place = z.infer<typeof place>;
export type Backlog = z.infer<typeof backlog>;
