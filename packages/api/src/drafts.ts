import { z } from 'zod';
import { actor } from './common';
import { changeGroups, conflictGroups, member } from './fleet';
import type { RouteTable } from './route';

const draftFilter = z.object({
  workspace: z.string().max(1000).optional(),
  repository: z.string().optional(),
  lifecycle: z.enum(['Draft', 'Proposed']).optional(),
  q: z.string().max(200).optional().describe('Words that must all occur, as in the list of revisions.'),
});

const openDraft = member
  .omit({ variant: true })
  .extend({
    hasConflicts: z.boolean(),
    madeBy: z.string().nullable().describe('The variant that made it, and would make it again if it were discarded.'),
    updatedBy: actor,
    updatedAt: z.string(),
  })
  .meta({ id: 'OpenDraft' });

export const draftRoutes = {
  'GET /drafts': {
    summary: "Drafts and proposals, with or without a variant; not other people's pull requests",
    query: draftFilter,
    answer: z.object({
      items: z.array(openDraft),
      workspaces: z.array(z.string()).describe('Of all drafts and proposals, whatever the filter.'),
    }),
  },
  'GET /drafts/conflicts': {
    summary: 'Their open conflicts, grouped where they are identical; the most widespread first',
    query: draftFilter,
    answer: conflictGroups,
  },
  'GET /drafts/changes': {
    summary: 'Those without conflicts, grouped by identical change; the rarest first',
    query: draftFilter,
    answer: changeGroups.extend({
      pending: z.int().describe('How many drafts are still to be checked. Until then they count as rendering.'),
    }),
  },
} satisfies RouteTable;

export type DraftFilter = z.infer<typeof draftFilter>;
export type OpenDraft = z.infer<typeof openDraft>;
