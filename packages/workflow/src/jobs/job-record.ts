import { type Files, type PackageFile, remembered, withTexts } from '@veranda/krm';
import { z } from 'zod';
import { readRecord, recordedActor, recordText } from '../records/record-file';

/** A record without a number is of format 1, which has no permit. A later format is passed over and left as it is. */
export const JOB_FORMAT = 2;

/** Enough for the largest job and a restart. After that, someone must say that it is still wanted. */
export const PERMIT_MS = 60 * 60_000;

const outcome = z.object({
  /** The item's name, which need not be a variant's. */
  variant: z.string(),
  state: z.enum(['waiting', 'done', 'failed']),
  message: z.string(),
  revision: z.string().optional(),
});

const record = z.object({
  format: z.int().max(JOB_FORMAT).default(1),
  id: z.string(),
  title: z.string(),
  by: recordedActor,
  startedAt: z.string(),
  request: z.looseObject({ action: z.string() }),
  /** The whole request, encrypted, if `request` leaves its values out. */
  sealed: z.string().optional(),
  items: z.array(outcome),
  isCancelled: z.boolean(),
  /** Who is at work on it, and when they last said so. */
  claim: z.object({ run: z.string(), host: z.string(), pid: z.int(), at: z.number() }).nullable(),
  /** Proof that `by` asked for it, without which it does not resume by itself. */
  permit: z.string().optional(),
  /** The rollout that it is a step of, which alone decides whether it runs again. */
  rollout: z.string().optional(),
  /** How often it has resumed since it last got anything done. */
  resumes: z.int().default(0),
});

export type JobItem = z.infer<typeof outcome>;
export type JobRecord = z.infer<typeof record>;

/** Older ones stay in the branch's history. */
const KEPT_JOBS = 30;
const KEPT_ITEMS = 20_000;
const FOLDER = 'jobs/';

/** Newest first. A damaged record is passed over. */
export function readJobs(files: Files): JobRecord[] {
  return [...files]
    .flatMap(([path, file]) => (path.startsWith(FOLDER) ? parse(file) : []))
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
}

export function readJob(files: Files, id: string): JobRecord | undefined {
  const file = files.get(pathOfJob(id));
  return file && parse(file)[0];
}

export function withJob(files: Files, job: JobRecord): Files {
  return withTexts(files, [[pathOfJob(job.id), recordText(job)]]);
}

export function isUnfinished({ items, isCancelled }: JobRecord): boolean {
  return !isCancelled && items.some(({ state }) => state === 'waiting');
}

export function withoutOldJobs(files: Files, isRunning: (job: JobRecord) => boolean): Files {
  let items = 0;
  const old = readJobs(files).filter((job, at) => {
    items += job.items.length;
    return (at >= KEPT_JOBS || items > KEPT_ITEMS) && !isUnfinished(job) && !isRunning(job);
  });
  return withTexts(
    files,
    old.map(({ id }) => [pathOfJob(id), null]),
  );
}

export function pathOfJob(id: string): string {
  return `${FOLDER}${id}.json`;
}

const parse = remembered((file: PackageFile): JobRecord[] => [readRecord(record, file) ?? []].flat());
