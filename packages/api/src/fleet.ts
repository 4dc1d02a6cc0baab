import { z } from 'zod';
import { delivery } from './clusters';
import { actor, labels, remark, version } from './common';
import { editJob } from './edits';
import { conflict, mergeKind, resolution, sides } from './merging';
import { renderStatus } from './rendering';
import { change } from './review';
import { revision, revisionLink } from './revisions';
import { acknowledge } from './risks';
import type { RouteTable } from './route';

const MAX_SITES = 10_000;

const fleetFilter = z.object({
  q: z.string().max(200).optional().describe('Words that must all occur in the name, repository or package.'),
  labels: z.string().max(2000).optional().describe('As `region=eu,tier=edge`. Values of one key are alternatives.'),
  at: z.string().max(1000).optional().describe('The id of the upstream revision that the variants ask for.'),
});

const heldRevision = revisionLink.extend({
  version,
  upstream: revisionLink.nullable().describe('The revision of the blueprint that it holds.'),
});

const stage = z
  .enum(['published', 'proposed', 'draft', 'blocked', 'working'])
  .describe('How far it has come. Conflicts, a render that is not clean, or a problem block it.');

const site = z
  .object({
    variant: z.string(),
    cluster: z.string().nullable().describe('Whose Porch reconciles it; its name is then `cluster:variant`.'),
    set: z.string().nullable(),
    repository: z.string(),
    package: z.string(),
    labels,
    stage,
    blueprint: revisionLink.pick({ repository: true, package: true }),
    wanted: revisionLink.nullable().describe('The upstream revision that the variant asks for.'),
    newer: revisionLink.nullable().describe('A later upstream revision than that one.'),
    open: heldRevision.nullable().describe('Its draft or proposal.'),
    isRollingBack: z.boolean().describe('Whether `open` is a roll back.'),
    drafts: z.array(revisionLink).describe("The other drafts and proposals of its package, such as people's own."),
    published: heldRevision
      .nullable()
      .describe('What the branch holds: the latest tag, or the branch if that differs.'),
    untagged: revision.shape.untagged,
    tagMoved: z.boolean().describe('Whether the blueprint tag that it holds now names other files than it did.'),
    isRemovalProposed: z.boolean(),
    canRollBack: z.boolean(),
    undoable: z.array(revisionLink.extend({ version })).describe('Its latest few revisions that a roll back can undo.'),
    render: renderStatus.nullable().describe('Null until it is known.'),
    waived: z.int().describe('How many functions the render left out under a waiver.'),
    conflicts: z.int(),
    drift: z
      .object({
        count: z.int(),
        examples: z.array(z.string()),
        isExact: z.boolean().describe('False if a function did not run here, so that its work may count as edits.'),
      })
      .nullable()
      .describe('How the published package was edited by hand. Null until it is known.'),
    deliveries: z.array(delivery),
    problem: z.string().nullable().describe('Why the package cannot be made as the variant asks.'),
  })
  .meta({ id: 'Site' });

const versionSummary = z
  .object({
    upstream: revisionLink,
    isLatest: z.boolean(),
    sites: z.int().describe('The variants that ask for it. The other counts divide them by stage.'),
    behind: z.int().describe('How many other variants ask for an older revision, and could move to this one.'),
    published: z.int(),
    proposed: z.int(),
    proposedRollBacks: z.int().describe('How many of the proposed are roll backs.'),
    draft: z.int(),
    blocked: z.int(),
    proposedRemovals: z.int().describe('How many of the blocked only wait for their removal to be decided.'),
    working: z.int(),
  })
  .meta({ id: 'VersionSummary' });

export const member = z.object({
  variant: z.string().optional().describe('Only in answers about the fleet.'),
  revision: revisionLink.extend({ version }),
  isRollBack: z.boolean(),
});
const unreadable = z.array(member.extend({ error: z.string() })).describe('Those that are in no group, and why.');

const conflictGroup = z
  .object({
    conflict: conflict.describe('As it is in the first of the sites.'),
    kind: mergeKind.exclude(['concurrent-edit']),
    labels: sides(z.string()),
    sites: z.array(member),
  })
  .meta({ id: 'ConflictGroup' });

const changeGroup = z
  .object({
    id: z.string().describe('Equal for the same change.'),
    sample: revision,
    sites: z.array(member),
    changes: z.int(),
    renders: z.boolean(),
    notices: z.array(z.string()).describe('What the merges at its sites found worth a look.'),
    usual: z.string().describe('The id of the largest group with the same upstream, which may be this one.'),
    extra: z.array(change).describe('What it changes that the usual group does not.'),
    missing: z.array(change).describe('What the usual group changes that it does not.'),
  })
  .meta({ id: 'ChangeGroup' });

export const conflictGroups = z.object({ items: z.array(conflictGroup), unreadable });
export const changeGroups = z.object({ items: z.array(changeGroup), unreadable });

const pastRollout = z
  .object({
    id: z.string(),
    label: z.string().describe('The blueprint revision that was rolled out.'),
    sites: z.array(
      member.pick({ revision: true }).extend({
        variant: z.string(),
        before: z.string().nullable().describe('The blueprint revision that the site had before.'),
        refusal: z.string().nullable().describe('Why it cannot be undone at this site.'),
      }),
    ),
  })
  .meta({ id: 'PastRollout' });

const STEPS = ['propose', 'approve', 'reject', 'catch-up', 'discard', 'rollback'] as const;
const REMOVAL_STEPS = ['remove', 'approve-removal', 'reject-removal'] as const;

const variants = z.array(z.string()).min(1).max(MAX_SITES);
const jobRequest = z.discriminatedUnion('action', [
  editJob,
  z.strictObject({ action: z.literal('rollout'), variants, to: z.string().describe('An upstream revision, by id.') }),
  z
    .strictObject({
      action: z.literal('resolve'),
      variants: variants.optional(),
      revisions: z
        .array(z.strictObject({ id: z.string() }))
        .min(1)
        .max(MAX_SITES)
        .optional()
        .describe('Any drafts.'),
      decisions: z.array(z.strictObject({ signature: z.string(), resolution })).min(1),
    })
    .refine((it) => !it.variants !== !it.revisions, 'Name either `variants` or `revisions`.'),
  z.strictObject({
    action: z.enum(STEPS),
    revisions: z
      .array(z.strictObject({ variant: z.string().optional(), id: z.string(), version }))
      .min(1)
      .max(MAX_SITES)
      .describe("Any revisions. `variant` only names the item, which otherwise goes by the revision's id."),
    message: remark.optional(),
    acknowledge,
  }),
  z.strictObject({
    action: z.enum(REMOVAL_STEPS),
    revisions: z
      .array(z.strictObject({ variant: z.string().optional(), id: z.string(), version }))
      .min(1)
      .max(MAX_SITES)
      .describe("Each package's revision on the branch. `variant` only names the item."),
    message: remark.optional(),
    acknowledge,
  }),
]);

const jobSummary = z
  .object({
    id: z.string(),
    action: z.enum(['rollout', 'edit', 'resolve', 'revert', ...STEPS, ...REMOVAL_STEPS]),
    title: z.string(),
    by: actor,
    startedAt: z.string(),
    state: z.enum(['running', 'cancelling', 'finished', 'cancelled', 'interrupted']),
    total: z.int(),
    done: z.int(),
    failed: z.int(),
    rollout: z.string().optional().describe('The rollout that it is a step of. Such a job cannot be retried.'),
  })
  .meta({ id: 'JobSummary' });

const jobItem = z.object({
  variant: z.string(),
  state: z.enum(['waiting', 'done', 'failed']),
  message: z.string(),
  revision: z.string().optional(),
});

const job = jobSummary.extend({ items: z.array(jobItem) }).meta({ id: 'Job' });

export const fleetRoutes = {
  'GET /fleet': {
    summary: 'A row for each variant',
    query: fleetFilter,
    answer: z.object({
      items: z.array(site),
      total: z.int().describe('Of all variants, whatever the filter.'),
      labels: z.array(z.string()).describe('Every `key=value` in use.'),
    }),
  },
  'GET /fleet/versions': {
    summary: 'How many variants ask for each upstream revision, and how far they have come',
    query: fleetFilter.omit({ at: true }),
    answer: z.object({ items: z.array(versionSummary) }),
  },
  'GET /fleet/conflicts': {
    summary: 'Open conflicts, grouped where they are identical; the most widespread first',
    query: fleetFilter,
    answer: conflictGroups,
  },
  'GET /fleet/changes': {
    summary: 'Drafts and proposals without conflicts, grouped by identical change; the rarest first',
    query: fleetFilter,
    answer: changeGroups,
  },
  'GET /fleet/rollouts': {
    summary: 'The rollouts that can be undone, each with the revision that published it at each site; the latest first',
    query: fleetFilter,
    answer: z.object({ items: z.array(pastRollout) }),
  },
  'POST /jobs': { summary: 'Start work on many variants or revisions', body: jobRequest, answer: job, status: 201 },
  'GET /jobs': {
    summary: 'Recent jobs, newest first',
    answer: z.object({
      items: z.array(
        jobSummary.extend({ denied: z.string().optional().describe('Why you may not cancel or retry it.') }),
      ),
    }),
  },
  'GET /jobs/:id': { summary: 'A job, with an outcome for each item', answer: job },
  'POST /jobs/:id/cancel': { summary: 'Start no more items; those under way finish', answer: job },
  'POST /jobs/:id/retry': { summary: 'Run the items that failed or never ran', answer: job },
} satisfies RouteTable;

export type FleetFilter = z.infer<typeof fleetFilter>;
export type Stage = z.infer<typeof stage>;
export type Site = z.infer<typeof site>;
export type VersionSummary = z.infer<typeof versionSummary>;
export type GroupMember = z.infer<typeof member>;
export type ConflictGroup = z.infer<typeof conflictGroup>;
export type ChangeGroup = z.infer<typeof changeGroup>;
export type PastRollout = z.infer<typeof pastRollout>;
export type JobRequest = z.infer<typeof jobRequest>;
export type JobSummary = z.infer<typeof jobSummary>;
export type JobItem = z.infer<typeof jobItem>;
export type Job = z.infer<typeof job>;
