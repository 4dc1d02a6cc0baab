import { z } from 'zod';
import { actor, version } from './common';
import { change } from './review';
import { revision } from './revisions';
import type { RouteTable } from './route';
import { objectSummary } from './variants';

const porchResult = z
  .object({
    version,
    failure: z.string().nullable().describe("Porch's words, if its last render failed."),
    leftToPorch: z.array(z.string()).describe('The functions that only Porch can run.'),
    differences: z.array(change).describe("`before` is Veranda's result and `after` is Porch's. Secrets have neither."),
    overwritten: z
      .array(change)
      .describe("The site's edits that Porch's upgrade overwrote, as the changes that restore them."),
    unverified: z.string().nullable().describe('Why that cannot be worked out.'),
    acknowledgements: z.array(z.object({ by: actor, at: z.string() })),
    awaitsYou: z.boolean().describe('Whether you must acknowledge the differences before you can approve.'),
  })
  .meta({ id: 'PorchResult' });

export const porchRoutes = {
  'GET /revisions/:id/porch-result': {
    summary: "Where Porch's render or upgrade of a draft or a proposal differs from Veranda's",
    answer: porchResult,
  },
  'POST /revisions/:id/acknowledge': {
    summary: "Record that you have seen where Porch's result differs from Veranda's, in this version of a proposal",
    body: z.strictObject({ version }),
    answer: revision,
  },
  'POST /revisions/:id/restore-edits': {
    summary: "Put back the site's edits that Porch's upgrade overwrote",
    body: z.strictObject({ version }),
    answer: revision,
  },
  'GET /clusters/:name/objects': {
    summary: "A Porch's sets, and the variants that no set yields; the routes under /objects edit them",
    answer: z.object({ items: z.array(objectSummary) }),
  },
} satisfies RouteTable;

export type PorchResult = z.infer<typeof porchResult>;
