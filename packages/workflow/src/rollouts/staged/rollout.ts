import { z } from 'zod';
import { repositoryOf } from '../../catalog/catalog';
import { recordedActor } from '../../records/record-file';

const site = z.object({
  id: z.string(),
  version: z.string(),
  /** Its package, or for the package `.` its targets. */
  name: z.string(),
  /** For the package `.`, whose commits are soon out of reach: what it changes, and digests of what it puts there and replaces. */
  change: z.object({ paths: z.array(z.string()), digest: z.string(), earlier: z.string().optional() }).optional(),
  /** For the package `.`: the commit that published it. A later draft may take its name. */
  landed: z.string().optional(),
  /** `approved` waits for a pull request, and so does `undoing`. A roll back goes on without one that is `left`. */
  progress: z.enum(['waiting', 'approved', 'refused', 'published', 'undoing', 'not-undone', 'left', 'undone']),
  isSkipped: z.boolean().optional(),
  /** Why it was refused, failed or was not undone. */
  cause: z.string().optional(),
  /** The id of its roll back. */
  undo: z.string().optional(),
});

/** Times are in milliseconds since 1970. */
const stage = z.object({
  name: z.string(),
  gate: z.enum(['manual', 'healthy']),
  soakSeconds: z.int(),
  /** How many of its sites may fail or stay unhealthy. */
  tolerance: z.int(),
  deadlineSeconds: z.int(),
  sites: z.array(site),
  startedAt: z.number().optional(),
  /** Since when nothing is left to publish, or someone last continued. The deadline counts from here. */
  publishedAt: z.number().optional(),
  /** `lapsed` are the sites that were not healthy at some time in it. */
  soak: z.object({ since: z.number(), seenAt: z.number(), lapsed: z.array(z.string()) }).optional(),
  passedAt: z.number().optional(),
});

const event = z.object({
  at: z.number(),
  kind: z.enum(['step', 'gate', 'stopped', 'ended']),
  /** It quotes no file and no cluster, since it is sent to others. */
  text: z.string(),
  by: recordedActor.optional(),
});

export const rolloutSchema = z.object({
  format: z.literal(1),
  id: z.string(),
  title: z.string(),
  message: z.string().optional(),
  /** The approver, in whose name each stage is published. */
  by: recordedActor,
  permit: z.string(),
  acknowledge: z.array(z.string()),
  rollsBackOnFailure: z.boolean(),
  createdAt: z.number(),
  state: z.enum(['running', 'paused', 'stopped', 'aborted', 'succeeded', 'rolling-back', 'rolled-back']),
  /** Once set, it never goes forward again. */
  isWithdrawn: z.boolean(),
  /** The position of the stage that it has come to. */
  current: z.int(),
  stages: z.array(stage).min(1),
  /** How many jobs it has begun. */
  jobs: z.int(),
  /** The last of them, until its outcome has been noted. */
  job: z.object({ id: z.string(), action: z.enum(['approve', 'revert']), isCancelled: z.boolean() }).optional(),
  events: z.array(event),
});

export type Rollout = z.infer<typeof rolloutSchema>;
export type Stage = z.infer<typeof stage>;
export type Site = z.infer<typeof site>;
export type RolloutEvent = z.infer<typeof event>;

export function currentStage({ stages, current }: Rollout): Stage {
  return stages[current] as Stage;
}

export function sitesOf({ stages }: Rollout): Site[] {
  return stages.flatMap(({ sites }) => sites);
}

export function repositoriesOf(rollout: Rollout): string[] {
  return [...new Set(sitesOf(rollout).map(({ id }) => repositoryOf(id)))];
}

/** Whether it has anything left to do or to decide. */
export function isOpen({ state, job }: Rollout): boolean {
  return job !== undefined || (state !== 'aborted' && state !== 'succeeded' && state !== 'rolled-back');
}

/** A gate with no published site has no health to go by. */
export function needsPerson({ gate, sites }: Stage): boolean {
  return gate === 'manual' || !sites.some(({ progress, isSkipped }) => progress === 'published' && !isSkipped);
}

export function isAtManualGate(rollout: Rollout): boolean {
  const stage = currentStage(rollout);
  return rollout.state === 'running' && stage.publishedAt !== undefined && needsPerson(stage);
}

export function withStage(rollout: Rollout, patch: Partial<Stage>): Rollout {
  return { ...rollout, stages: rollout.stages.with(rollout.current, { ...currentStage(rollout), ...patch }) };
}

/** The same rollout if no site changes. */
export function withSites(rollout: Rollout, edit: (site: Site, stage: number) => Site): Rollout {
  const stages = rollout.stages.map((stage, at) => {
    const sites = stage.sites.map((site) => edit(site, at));
    return sites.every((site, position) => site === stage.sites[position]) ? stage : { ...stage, sites };
  });
  return stages.every((stage, at) => stage === rollout.stages[at]) ? rollout : { ...rollout, stages };
}

export function withEvent(rollout: Rollout, event: RolloutEvent): Rollout {
  return { ...rollout, events: [...rollout.events, event] };
}

/** Nothing more is published: the job starts no further item, and approvals that wait in pull requests are taken back. */
export function halted(rollout: Rollout, state: Rollout['state']): Rollout {
  const job = rollout.job?.action === 'approve' ? { ...rollout.job, isCancelled: true } : rollout.job;
  const waiting = (site: Site): Site => (site.progress === 'approved' ? { ...site, progress: 'waiting' } : site);
  return withStage(withSites({ ...rollout, state, job }, waiting), { soak: undefined });
}

export function pastGate(rollout: Rollout, at: number, by?: Rollout['by']): Rollout {
  const text = `The stage ${currentStage(rollout).name} has passed its gate.`;
  const passed = withEvent(withStage(rollout, { passedAt: at, soak: undefined }), { at, kind: 'step', text, by });
  if (rollout.current + 1 < rollout.stages.length) return { ...passed, current: rollout.current + 1 };
  return withEvent({ ...passed, state: 'succeeded' }, { at, kind: 'ended', text: 'All stages are published.' });
}

export function withdrawn(rollout: Rollout): Rollout {
  const again = (site: Site): Site =>
    site.progress === 'not-undone' ? { ...site, progress: 'published', cause: undefined } : site;
  return withSites({ ...halted(rollout, 'rolling-back'), isWithdrawn: true }, again);
}
