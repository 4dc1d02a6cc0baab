import { z } from 'zod';
import type { RouteTable } from './route';

const origin = z
  .string()
  .nullable()
  .describe('The connected cluster that it is read from. Null for the control repository.');

const policy = z
  .object({
    name: z.string(),
    cluster: origin,
    key: z.string().nullable().describe('Of its object, if it has one in the control repository.'),
    rules: z.array(z.object({ expression: z.string(), message: z.string().nullable() })),
    bindings: z.array(
      z.object({
        name: z.string(),
        key: z.string().nullable(),
        actions: z.array(z.string()).describe('`Deny` blocks. `Warn` and `Audit` only show.'),
      }),
    ),
    parameters: z.array(z.object({ name: z.string(), key: z.string().nullable() })),
    repositories: z.array(z.string()).describe('Those of yours for which it holds.'),
    problems: z.array(z.string()),
  })
  .meta({ id: 'Policy' });

const violation = z
  .object({
    verdict: z.enum(['deny', 'warn', 'unknown']),
    message: z.string(),
    resource: z.string(),
    field: z.string().nullable(),
    repository: z.string(),
    targets: z.array(z.string()),
    revision: z.string().nullable().describe('Where `file` is. Without one, it counts from the git root.'),
    file: z.string(),
    line: z.int(),
  })
  .meta({ id: 'Violation' });

const report = z
  .object({
    items: z.array(z.object({ policy: z.string(), cluster: origin, total: z.int(), violations: z.array(violation) })),
    repositories: z.int().describe('For how many the policies hold.'),
    judged: z.int().describe('How many targets were judged.'),
    pending: z.int().describe('Above 0, the answer is not whole yet. Ask again.'),
    unjudged: z.array(z.string()).describe('What could not be built or read.'),
  })
  .meta({ id: 'PolicyReport' });

const reportQuery = z.object({
  wait: z.enum(['true', 'false']).optional().describe('Answer only once every target is judged.'),
  limit: z.coerce.number<number>().int().min(1).max(10_000).default(500).describe('Of violations, for each policy.'),
});

export const policyRoutes = {
  'GET /policies': {
    summary: 'The ValidatingAdmissionPolicies of the control repository and of connected clusters',
    answer: z.object({
      items: z.array(policy),
      problems: z.array(z.string()).describe('Why some may be missing.'),
      starters: z.array(z.object({ name: z.string(), title: z.string(), summary: z.string(), text: z.string() })),
    }),
  },
  'GET /policies/violations': {
    summary: 'What violates each policy on the branches today',
    query: reportQuery,
    answer: report,
  },
  'POST /policies/preview': {
    summary: 'The same for the policies that these objects would add or change; nothing is written',
    query: reportQuery,
    body: z.strictObject({ yaml: z.string().describe('As for `POST /objects`.') }),
    answer: report,
  },
} satisfies RouteTable;

export type Policy = z.infer<typeof policy>;
export type Violation = z.infer<typeof violation>;
export type PolicyReport = z.infer<typeof report>;
