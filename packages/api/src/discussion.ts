import { z } from 'zod';
import { actor, remark, version } from './common';
import type { RouteTable } from './route';

const anchor = z
  .strictObject({ file: z.string().max(1024), resource: z.string().max(1024).nullable(), field: z.string().max(4096) })
  .describe('As in a Change. The field is empty for a whole resource or file.');

const comment = z
  .object({
    id: z.string(),
    text: z.string().describe('Markdown.'),
    on: anchor.nullable().describe('Null for the whole revision.'),
    version: z.string().describe('The version that its author was reading.'),
    by: actor,
    at: z.string(),
  })
  .meta({ id: 'Comment' });

export const discussionRoutes = {
  'GET /revisions/:id/comments': {
    summary: "A revision's comments, oldest first",
    answer: z.object({ items: z.array(comment) }),
  },
  'POST /revisions/:id/comments': {
    summary: 'Comment on a revision or one of its fields; its version does not change',
    body: z.strictObject({ text: remark.trim().min(1), on: anchor.optional(), version: version.max(200).optional() }),
    answer: comment,
    status: 201,
  },
  'DELETE /revisions/:id/comments/:comment': { summary: 'Remove a comment of your own', answer: 'nothing' },
} satisfies RouteTable;

export type Comment = z.infer<typeof comment>;
