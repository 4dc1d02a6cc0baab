import { z } from 'zod';
import { actor, version } from './common';
import { revisionLink } from './revisions';
import type { RouteTable } from './route';

const address = z.strictObject({ repository: z.string(), package: z.string() });

const request = z.object({ actor, at: z.string(), message: z.string() }).nullable();

const removal = z
  .object({
    ...address.shape,
    branch: revisionLink
      .extend({ version })
      .nullable()
      .describe('The revision whose deletion takes the package off the branch; null if it is not there.'),
    variant: z.string().nullable().describe('The variant that is deleted with it.'),
    drafts: z.array(
      z.object({
        revision: revisionLink,
        discarded: z.boolean(),
        authors: z.array(actor).describe('The people who wrote to it.'),
      }),
    ),
    derived: z.array(revisionLink).describe('The packages that have it as their upstream.'),
    derivedElsewhere: z.int().describe('How many more do, in repositories that the caller may not see.'),
    request: request.describe('Who proposed it, and why.'),
    tagDeletions: z.array(z.object({ id: z.string(), request })).describe('Its tags whose deletion is proposed.'),
  })
  .meta({ id: 'Removal' });

const removals = z.object({ items: z.array(removal) });

export const removalRoutes = {
  'GET /removals': { summary: 'Packages whose removal from the branch waits for a decision', answer: removals },
  'POST /removals/plan': {
    summary: 'What taking packages off the branch would do',
    body: z.strictObject({ packages: z.array(address).max(10_000) }),
    answer: removals,
  },
} satisfies RouteTable;

export type Removal = z.infer<typeof removal>;
