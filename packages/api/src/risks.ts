import { z } from 'zod';

export const risk = z
  .object({
    id: z.string().describe('The same at every site, and another once the risky content changes.'),
    code: z.string().describe('Such as `immutable-field`, `removal` or `wider-access`.'),
    message: z.string(),
    effect: z.string().describe('What Flux or Argo CD will do with it.'),
    resource: z.string().describe('Kind/name.'),
    file: z.string().describe('For a removal, the place is in the files as they were.'),
    line: z.int(),
    targets: z.array(z.string()),
    needsAcknowledgement: z.boolean().describe('False for a blueprint, which nothing deploys.'),
  })
  .meta({ id: 'Risk' });

export const acknowledge = z
  .union([z.literal('all'), z.array(z.string().max(100)).max(10_000)])
  .optional()
  .describe('The ids of the risks that the approver accepts, or `all`. Any other risk refuses the approval.');

export type Risk = z.infer<typeof risk>;
