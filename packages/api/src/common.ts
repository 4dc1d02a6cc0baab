import { z } from 'zod';
import { dictionary } from './dictionary';
import { roles } from './roles';

export const actor = z.object({ name: z.string(), email: z.string() }).meta({ id: 'Actor' });
export const severity = z.enum(['error', 'warning', 'info']);
export const version = z.string().min(1).describe('Opaque. A write names the version that its author saw.');
export const remark = z.string().max(10_000);
export const data = z.unknown().describe('Any JSON value. Integers beyond 2^53 are strings.');

export const kindName = z.object({ apiVersion: z.string(), kind: z.string() });
export const labels = dictionary(z.string());

export const fileTexts = dictionary(z.string());
export const fileEdits = dictionary(z.string().nullable()).describe('New texts by path; null deletes.');

export const problem = z
  .object({
    code: z.string(),
    severity,
    message: z.string(),
    file: z.string(),
    line: z.int(),
    column: z.int().optional(),
    fix: z
      .object({ title: z.string(), start: z.int(), end: z.int(), text: z.string() })
      .optional()
      .describe('Replaces the UTF-16 units of the file from start to end.'),
  })
  .meta({ id: 'Problem', description: 'Something wrong in a package.' });

export const finding = problem
  .extend({
    overlay: z.string().optional().describe('The folder whose kustomize build it is about.'),
    waiverId: z.string().optional().describe('Of the waiver that excuses it.'),
    policy: z.string().optional().describe('The policy that reports it.'),
    waiverName: z.string().optional().describe('If this may be accepted as it is: the `function` to waive.'),
  })
  .meta({ id: 'Finding', description: 'A problem of a render or of its output. Only an error blocks.' });

export const pageQuery = {
  q: z.string().max(200).optional().describe('Words that must all occur in the name or description.'),
  limit: z.coerce.number<number>().int().min(1).max(1000).default(100),
  cursor: z.string().optional(),
};

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; total: z.ZodInt; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), total: z.int(), nextCursor: z.string().nullable() });
}

export const errorDocument = z
  .looseObject({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string().describe('The cause and its remedy, for people.'),
    code: z.string().describe('A stable name for the cause, such as stale-version.'),
    reasons: z.array(z.string()).optional().describe('With the code blocked: all that stands in the way.'),
    pullRequest: z
      .object({ number: z.int().nullable(), url: z.string().nullable() })
      .optional()
      .describe('With the status 202: where the change waits.'),
  })
  .meta({ id: 'Error', description: 'RFC 9457 problem details.' });

export type Actor = z.infer<typeof actor>;
export type KindName = z.infer<typeof kindName>;
export type Finding = z.infer<typeof finding>;
export type Problem = z.infer<typeof problem>;
export type ErrorDocument = z.infer<typeof errorDocument>;

export const role = z.enum(roles).meta({ id: 'Role' });
