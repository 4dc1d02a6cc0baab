import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import type { ChangeReport } from '@veranda/workflow';
import { z } from 'zod';
import { describeRisk } from '../commands/check-text';
import { COMMIT, type Job, readGiven, unfitJob } from './job';

/** GitHub shows no more of each level for a step. */
const MOST_ANNOTATIONS = 10;

const commit = z.string().regex(COMMIT);

const variablesSchema = z.object({
  GITHUB_EVENT_NAME: z.string(),
  GITHUB_EVENT_PATH: z.string(),
  GITHUB_REPOSITORY: z.string(),
  GITHUB_RUN_ID: z.string(),
  GITHUB_SERVER_URL: z.url(),
  GITHUB_SHA: commit,
  GITHUB_STEP_SUMMARY: z.string(),
  GITHUB_WORKSPACE: z.string(),
});

const pullRequestSchema = z.object({
  pull_request: z.object({
    number: z.int(),
    base: z.object({ ref: z.string() }),
    // A fork that has been deleted is null.
    head: z.object({ sha: commit, repo: z.object({ full_name: z.string() }).nullable() }),
  }),
});

const mergeGroupSchema = z.object({ merge_group: z.object({ base_sha: commit, base_ref: z.string() }) });

export function githubJob(environment: NodeJS.ProcessEnv): Job {
  const given = readGiven(variablesSchema, environment);
  const event: unknown = JSON.parse(readFileSync(given.GITHUB_EVENT_PATH, 'utf8'));
  const repository = `${given.GITHUB_SERVER_URL}/${given.GITHUB_REPOSITORY}`;
  const job = {
    head: given.GITHUB_SHA,
    workspace: given.GITHUB_WORKSPACE,
    url: `${repository}/actions/runs/${given.GITHUB_RUN_ID}`,
    shielded,
    show(markdown: string, report: ChangeReport): void {
      appendFileSync(given.GITHUB_STEP_SUMMARY, markdown);
      process.stdout.write(annotationsOf(report).join(''));
    },
  };
  if (given.GITHUB_EVENT_NAME === 'merge_group') {
    const { base_sha, base_ref } = readGiven(mergeGroupSchema, event).merge_group;
    return { ...job, base: base_sha, branch: base_ref.replace(/^refs\/heads\//, ''), pullRequest: undefined };
  }
  // With pull_request_target the commit is not the change's, and a fork's files would be built beside the secrets.
  if (given.GITHUB_EVENT_NAME !== 'pull_request')
    throw unfitJob(`Run this on pull_request or merge_group, not on ${given.GITHUB_EVENT_NAME}.`);
  const { number, base, head } = readGiven(pullRequestSchema, event).pull_request;
  // Services that imitate GitHub Actions give the branch's last commit, whose parent is no base.
  if (head.sha === job.head) throw unfitJob('GITHUB_SHA is not a trial merge of the pull request.');
  const isFork = head.repo?.full_name !== given.GITHUB_REPOSITORY;
  const pullRequest = { server: given.GITHUB_SERVER_URL, repository, number, commit: head.sha, isFork };
  // The event's `base.sha` may be older than the commit that the trial merge was made on.
  return { ...job, base: undefined, branch: base.ref, pullRequest };
}

/** The runner obeys a line that starts with `::` or holds `##[`, except between these two. */
async function shielded<T>(work: () => Promise<T>): Promise<T> {
  const end = randomUUID();
  process.stdout.write(`::stop-commands::${end}\n`);
  try {
    return await work();
  } finally {
    process.stdout.write(`::${end}::\n`);
  }
}

function annotationsOf({ findings, risks }: ChangeReport): string[] {
  const all = [
    ...findings.map((it) => ({ ...it, level: it.severity === 'info' ? 'notice' : it.severity })),
    ...risks.map((it) => ({ ...it, level: 'warning', message: describeRisk(it) })),
  ];
  const escaped = (text: string, signs: RegExp): string => text.replace(signs, encodeURIComponent);
  return ['error', 'warning', 'notice']
    .flatMap((level) => all.filter((it) => it.level === level).slice(0, MOST_ANNOTATIONS))
    .map(
      ({ level, file, line, message }) =>
        `::${level} file=${escaped(file, /[%\r\n:,]/g)},line=${line}::${escaped(message, /[%\r\n]/g)}\n`,
    );
}
