import { z } from 'zod';
import { remark } from './common';
import { change } from './review';
import { revision, revisionLink } from './revisions';
import type { RouteTable } from './route';

const plan = z
  .object({
    undone: z.array(revisionLink).describe('The revisions whose changes are undone, newest first.'),
    move: z
      .object({ from: z.string(), to: z.string() })
      .nullable()
      .describe('The upstream that the package leaves and the one that it returns to, if they differ.'),
    variant: z.string().nullable().describe('The variant that looks after the package.'),
    givesUp: revisionLink.nullable().describe('The upstream revision that this variant was on its way to.'),
    cannotFollow: z.string().nullable().describe('Why that variant would upgrade the package again.'),
    changes: z.array(change).describe('From what the branch holds to the result.'),
    kept: z.array(change).describe('What the package has gained since, and keeps.'),
    conflicts: z.int(),
  })
  .meta({ id: 'RollBackPlan' });

export const rollBackRoutes = {
  'GET /revisions/:id/roll-back': { summary: 'What rolling back to this revision would undo and keep', answer: plan },
  'GET /revisions/:id/undo': { summary: "What undoing this revision's change would undo and keep", answer: plan },
  'POST /revisions/:id/undo': {
    summary: 'Propose to undo what this revision changed; it stays a draft if a check fails',
    body: z.strictObject({ message: remark.optional() }),
    answer: revision,
    status: 201,
  },
} satisfies RouteTable;

export type RollBackPlan = z.infer<typeof plan>;
