import { z } from 'zod';
import { labels, pageOf, pageQuery, problem, remark, version } from './common';
import { diff } from './review';
import { revisionLink } from './revisions';
import type { RouteTable } from './route';

const key = z.string().describe('As `PackageVariantSet/sites`, `ConfigMap/north` or `Cluster.example.com/north`.');
const role = z.enum(['variant', 'set', 'repository', 'policy', 'source']);
const address = z.object({ repo: z.string(), package: z.string() });
const upstream = address.extend({ revision: z.int().optional(), workspaceName: z.string().optional() });

export const objectSummary = z
  .object({
    key,
    role: role.describe(
      'Whatever is not a PackageVariant, a set, a Repository, a policy or its binding is a source, to inject or select.',
    ),
    kind: z.string(),
    name: z.string(),
    labels,
    upstream: upstream.nullable().describe('Of a variant or a set that is valid.'),
    variants: z.int().describe('How many variants it yields, is injected into, or holds the packages of.'),
    ready: z.int().describe('How many of those are ready.'),
    problems: z.array(problem).describe('Its own YAML is `objects.yaml`, as in a plan.'),
  })
  .meta({ id: 'ObjectSummary' });

const controlObject = objectSummary
  .extend({ version, yaml: z.string(), file: z.string().describe('Where it is in the control repository.') })
  .meta({ id: 'ControlObject' });

const cluster = z.string().optional().describe("Work on this cluster's Porch, not on the control repository.");

const objectChange = z.strictObject({
  cluster,
  yaml: z.string().optional().describe('Objects to create or replace, separated by `---`.'),
  remove: z.array(key).max(10_000).optional().describe('Objects to delete.'),
  versions: z
    .record(z.string(), version.nullable())
    .optional()
    .describe('By key, the version that the author saw; null for an object that must not exist yet.'),
});

const plannedTarget = address.extend({
  variant: z.string(),
  action: z.enum(['create', 'change', 'delete', 'orphan']),
});

const plan = z
  .object({
    problems: z.array(problem).describe('Errors refuse the change. The YAML that was sent is `objects.yaml`.'),
    objects: z.array(
      z.object({
        key,
        action: z.enum(['create', 'change', 'delete', 'keep']),
        version: version
          .nullable()
          .describe('Before the change. Send it in `versions` to apply just what was planned.'),
      }),
    ),
    targets: z.array(plannedTarget).describe('The packages concerned.'),
    deletions: z.array(z.string()).describe('Those, as `repository/package`, whose deletion must be confirmed.'),
  })
  .meta({ id: 'ObjectPlan' });

const preview = diff
  .omit({ version: true })
  .extend({ warnings: z.array(z.string()).describe('What would keep it from being written or proposed.') })
  .meta({ id: 'TargetPreview' });

const condition = z.object({ status: z.enum(['True', 'False', 'Unknown']), reason: z.string(), message: z.string() });

const variant = z
  .object({
    name: z.string(),
    set: z.string().nullable().describe('The set that yields it.'),
    labels,
    upstream,
    downstream: address,
    wanted: revisionLink.nullable().describe('The revision that `upstream` names.'),
    target: revisionLink.nullable().describe('Its roll back, draft or proposal, else what the branch holds.'),
    ready: condition.describe('True only while the target is as asked, renders cleanly and has no open conflict.'),
    stalled: condition.describe('True if nothing can be done until someone changes an object or a package.'),
  })
  .meta({ id: 'Variant' });

export const variantRoutes = {
  'GET /objects': {
    summary: 'Variants, sets, repositories, policies and injection sources, as they are written',
    query: z.object({ ...pageQuery, role: role.optional() }),
    answer: pageOf(objectSummary),
  },
  'GET /objects/:kind/:name': {
    summary: 'An object with its YAML',
    query: z.object({ cluster }),
    answer: controlObject,
  },
  'POST /objects': {
    summary: 'Apply and delete objects in one commit; their packages follow in the background',
    body: objectChange.extend({
      confirmDeletions: z.array(z.string()).optional().describe("Must hold all of the plan's `deletions`."),
      message: remark.optional().describe('Why packages are deleted, for whoever approves their removal.'),
    }),
    answer: plan,
  },
  'POST /objects/plan': { summary: 'What a change would create, change and delete', body: objectChange, answer: plan },
  'POST /objects/preview': {
    summary: "What a change would do to one variant's package, rendered",
    body: objectChange.omit({ cluster: true }).extend({ variant: z.string() }),
    answer: preview,
  },
  'GET /variants': {
    summary: 'Variants, including those that sets yield, with their conditions',
    query: z.object({
      ...pageQuery,
      of: key.optional().describe('Only those that this object yields, is injected into, or holds the packages of.'),
      package: z.string().optional().describe('Only those whose downstream package has this name.'),
      ready: z.enum(['true', 'false']).optional(),
    }),
    answer: pageOf(variant),
  },
  'GET /variants/:name': {
    summary: 'A variant with its conditions',
    answer: variant.extend({ yaml: z.string().describe('As it is written, or as its set yields it.') }),
  },
  'POST /variants/reconcile': {
    summary: 'Catch up with the remotes, try again what failed, and answer once the variants are reconciled',
    body: z.strictObject({ names: z.array(z.string()).max(10_000).optional().describe('By default, all.') }),
    answer: z.object({ items: z.array(variant) }),
  },
  'GET /deletions': {
    summary: 'Confirmed deletions of packages that are not carried out yet',
    answer: z.object({
      items: z.array(address.extend({ error: z.string().nullable().describe('What stopped the last attempt.') })),
    }),
  },
} satisfies RouteTable;

export type ObjectRole = z.infer<typeof role>;
export type ObjectSummary = z.infer<typeof objectSummary>;
export type ControlObject = z.infer<typeof controlObject>;
export type ObjectChange = z.infer<typeof objectChange>;
export type ObjectPlan = z.infer<typeof plan>;
export type PlannedTarget = z.infer<typeof plannedTarget>;
export type TargetPreview = z.infer<typeof preview>;
export type Variant = z.infer<typeof variant>;
