import { VerandaError } from '@veranda/krm';
import type { ChangeReport } from '@veranda/workflow';
import type { z } from 'zod';

/** What a CI service says about the job that is running. */
export interface Job {
  /** The commit to judge. */
  readonly head: string;
  /** The commit to compare it with. Undefined if `head` is a trial merge, whose first parent is that commit. */
  readonly base: string | undefined;
  /** The branch that the change is for. */
  readonly branch: string;
  /** The folder from which the job's paths count. */
  readonly workspace: string;
  /** The job's page. */
  readonly url: string;
  /** Undefined in a merge queue, where the commit holds other people's changes too. */
  readonly pullRequest: JobPullRequest | undefined;
  /** Runs work that prints users' text, which the service must not take for commands. */
  shielded<T>(work: () => Promise<T>): Promise<T>;
  /** Shows the result on the service's own pages, which needs no token. */
  show(markdown: string, report: ChangeReport): void;
}

export interface JobPullRequest {
  /** The host's web address, and that of the repository which the pull request is for. */
  readonly server: string;
  readonly repository: string;
  /** The file of a private authority for that host. */
  readonly caFile?: string | undefined;
  readonly number: number;
  /** Its last commit when the job was made. */
  readonly commit: string;
  readonly isFork: boolean;
}

export const COMMIT = /^(?:[\da-f]{40}|[\da-f]{64})$/;

/** Reads what the service gives to a job, and names what is not as its documentation says. */
export function readGiven<T>(schema: z.ZodType<T>, given: unknown): T {
  const { success, data, error } = schema.safeParse(given);
  if (success) return data;
  const names = error.issues.map(({ path }) => path.join('.')).join(', ');
  throw unfitJob(`The job lacks a valid ${names}.`);
}

export function unfitJob(reason: string): VerandaError {
  return new VerandaError('invalid', 'unfit-job', `${reason} Or name the revisions to veranda diff and veranda check.`);
}
