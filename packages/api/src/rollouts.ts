import { z } from 'zod';
import { actor, remark, version } from './common';
import { acknowledge } from './risks';
import type { RouteTable } from './route';

const MOST_SITES = 10_000;
const MOST_STAGES = 50;
const MOST_SECONDS = 14 * 24 * 3600;

const line = (most: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(most)
    .regex(/^\P{Cc}*$/u, 'Keep it to one line');
const ids = z.array(z.string()).min(1).max(MOST_SITES);
const revisions = z
  .array(z.strictObject({ id: z.string(), version }))
  .min(1)
  .max(MOST_SITES);

const gate = {
  name: line(100),
  gate: z.enum(['manual', 'healthy']).describe('It follows its stage.'),
  soakSeconds: z
    .int()
    .min(0)
    .max(MOST_SECONDS)
    .optional()
    .describe('How long its sites must stay healthy. By default 0.'),
  tolerance: z
    .union([
      z.int().min(0).max(MOST_SITES),
      z.string().regex(/^\d{1,2}(\.\d{1,2})?%$/, 'Write a number, or a share such as 5%'),
    ])
    .optional()
    .describe('How many of its sites may fail or stay unhealthy, as a number or as `5%`. By default none.'),
  deadlineSeconds: z.int().min(1).max(MOST_SECONDS).optional().describe('For the soak to begin. By default an hour.'),
};

const stageRule = z
  .strictObject({
    ...gate,
    labels: z.string().max(2000).optional().describe('As `region=eu,tier=edge`. Values of one key are alternatives.'),
    environments: z.array(z.string().max(200)).max(100).optional(),
    percent: z.number().gt(0).max(100).optional().describe('Of the sites that match, with those of earlier stages.'),
  })
  .meta({ id: 'StageRule' });

const stagePlan = z
  .strictObject({
    name: z.string().regex(/^[a-z\d][a-z\d-]{0,62}$/, 'Use up to 63 small letters, digits and "-"'),
    stages: z.array(stageRule).min(1).max(MOST_STAGES),
  })
  .meta({ id: 'StagePlan' });

const site = z
  .object({
    id: z.string().describe('Of its revision.'),
    version,
    name: z.string(),
    state: z.enum([
      ...(['waiting', 'publishing', 'merging', 'changed', 'refused'] as const),
      ...(['syncing', 'healthy', 'failed', 'unknown', 'overwritten'] as const),
      ...(['rolling-back', 'rolled-back', 'not-rolled-back'] as const),
    ]),
    message: z.string(),
    isSkipped: z.boolean(),
    canSkip: z.boolean().describe('Unless the rollout refuses `skip`.'),
    hasStoppedIt: z.boolean().describe('Whether the rollout has stopped, or been rolled back, because of it.'),
    newVersion: z.string().nullable().describe('If it has changed and is proposed again: the version to approve.'),
  })
  .meta({ id: 'RolloutSite' });

const stageSummary = z.object({
  name: z.string(),
  state: z.enum(['waiting', 'publishing', 'gate', 'soaking', 'passed', 'halted']),
  total: z.int(),
  published: z.int(),
});

const rolloutSummary = z
  .object({
    id: z.string(),
    title: z.string(),
    by: actor.describe('The approver.'),
    createdAt: z.string(),
    state: z.enum(['running', 'paused', 'stopped', 'aborted', 'succeeded', 'rolling-back', 'rolled-back']),
    needsPerson: z.boolean().describe('Whether nothing happens until someone acts.'),
    summary: z.string().describe('What it waits for, or why it has stopped.'),
    stage: z.string().describe('The name of the stage that it has come to.'),
    stages: z.array(stageSummary),
  })
  .meta({ id: 'RolloutSummary' });

const stage = stageSummary.extend({
  gate: gate.gate,
  soakSeconds: z.int(),
  tolerance: z.int(),
  deadlineSeconds: z.int(),
  sites: z.array(site),
});

const refusal = z.string().nullable();

const rollout = rolloutSummary
  .extend({
    version,
    message: z.string().nullable(),
    rollBackOnFailure: z.boolean(),
    soakEndsAt: z.string().nullable(),
    deadlineAt: z.string().nullable(),
    isSimulated: z.boolean().describe("Whether any health is the demo's, and from no cluster."),
    problem: z.string().nullable().describe('Why this server does not advance it.'),
    refusals: z
      .object({ continue: refusal, pause: refusal, skip: refusal, abort: refusal, 'roll-back': refusal })
      .describe('Why you cannot do each now; null if you can.'),
    stages: z.array(stage),
    events: z.array(z.object({ at: z.string(), text: z.string(), by: actor.nullable() })),
  })
  .meta({ id: 'Rollout' });

const planned = z.object({
  id: z.string(),
  name: z.string(),
  unknownHealth: z
    .string()
    .optional()
    .describe('Why its health is not known now, so that no `healthy` gate passes it.'),
});

export const rolloutRoutes = {
  'GET /rollouts': { summary: 'Recent rollouts, newest first', answer: z.object({ items: z.array(rolloutSummary) }) },
  'POST /rollouts': {
    summary: 'Approve proposals once, to be published in stages',
    body: z
      .strictObject({
        title: line(200),
        stages: z
          .array(z.strictObject({ ...gate, revisions }))
          .min(1)
          .max(MOST_STAGES),
        rollBackOnFailure: z.boolean().optional().describe('Whether to undo all by itself if a stage is unhealthy.'),
        message: remark.optional(),
        acknowledge,
      })
      .refine(
        ({ stages }) => stages.reduce((sum, it) => sum + it.revisions.length, 0) <= MOST_SITES,
        'Name at most 10,000 revisions.',
      ),
    answer: rollout,
    status: 201,
  },
  'POST /rollouts/plan': {
    summary: 'Sort revisions into stages by labels, environments or percentages. It writes nothing',
    body: z.strictObject({ revisions: ids, stages: z.array(stageRule).max(MOST_STAGES) }),
    answer: z.object({
      stages: z.array(z.array(planned)).describe('The revisions of each rule.'),
      rest: z.array(planned).describe('Those that no rule takes.'),
      labels: z.array(z.string()).describe('Every `key=value` that some have.'),
      environments: z.array(z.string()).describe('Those that some reach, from the first to production.'),
    }),
  },
  'GET /rollouts/:id': { summary: 'A rollout, with how each site stands now', answer: rollout },
  'POST /rollouts/:id/continue': {
    summary: 'Pass a manual gate, or go on after a pause or a stop',
    body: z
      .strictObject({
        version: version.optional(),
        revisions: revisions.optional().describe('New versions that you approve. You then become its approver.'),
        acknowledge,
      })
      .default({}),
    answer: rollout,
  },
  'POST /rollouts/:id/pause': { summary: 'Publish nothing more until someone continues', answer: rollout },
  'POST /rollouts/:id/skip': {
    summary: 'Go on without some sites: they are not published, and their health does not count',
    body: z.strictObject({ sites: ids.describe('The ids of their revisions.') }),
    answer: rollout,
  },
  'POST /rollouts/:id/abort': { summary: 'End it, and leave what was published', answer: rollout },
  'POST /rollouts/:id/roll-back': { summary: 'End it, and undo what was published', answer: rollout },
  'GET /stage-plans': {
    summary: 'The stages that are saved for reuse',
    answer: z.object({ items: z.array(stagePlan) }),
  },
  'POST /stage-plans': { summary: 'Save stages, in place of any of that name', body: stagePlan, answer: stagePlan },
  'DELETE /stage-plans/:name': { summary: 'Delete saved stages', answer: 'nothing' },
} satisfies RouteTable;

export type Rollout = z.infer<typeof rollout>;
export type RolloutSummary = z.infer<typeof rolloutSummary>;
export type RolloutStage = z.infer<typeof stage>;
export type RolloutSite = z.infer<typeof site>;
export type StageRule = z.infer<typeof stageRule>;
export type StagePlan = z.infer<typeof stagePlan>;
