import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { computeHere, messageOf } from '@veranda/krm';
import {
  type ChangeReport,
  describeImpact,
  fenced,
  impactAsMarkdown,
  impactAsText,
  printable,
} from '@veranda/workflow';
import { withChange } from '../building/change';
import { PolicyFolder } from '../building/policy-folder';
import { fetchCommits } from '../ci/commits';
import { githubJob } from '../ci/github-job';
import { gitlabJob } from '../ci/gitlab-job';
import { type Job, unfitJob } from '../ci/job';
import { postComment } from '../ci/post-comment';
import { type CheckFlags, isPassed, NO_CHANGE, reportOn } from './check';
import { MOST_CHARACTERS, reportAsMarkdown, reportAsText } from './check-text';

export type CiFlags = Omit<CheckFlags, 'json' | 'markdown' | 'sarif'>;

interface Outcome {
  readonly code: number;
  readonly markdown: string;
  readonly report: ChangeReport;
}

/** `veranda ci`: `diff` and `check` of the job's pull request, from one build. Gives the exit code. */
export async function runCi(flags: CiFlags): Promise<number> {
  const token = process.env.VERANDA_COMMENT_TOKEN?.trim();
  // Neither git, kustomize nor Helm has a use for it.
  delete process.env.VERANDA_COMMENT_TOKEN;
  const job = currentJob(process.env);
  const { code, markdown, report } = await job.shielded(() => judge(job, flags).catch(asOutcome));
  const folder = relative(realpathSync(job.workspace), process.cwd());
  const commit = job.pullRequest?.commit ?? job.head;
  const scope = folder && ` in:\n\n${fenced(folder, 'text')}`;
  const body = `${markdown}\n[Veranda's job](${job.url}) for ${commit}${scope}\n`;
  job.show(body, report);
  if (!job.pullRequest) return code;

  // A change that deploys nothing gets no comment, but must not keep that of an earlier push.
  const comment = { marker: `veranda-ci:${folder}`, body, onlyUpdate: code === 0 && report.targets === 0 };
  const reason = await postComment(job.pullRequest, token, comment);
  if (reason) console.error(`No comment is posted, since ${reason}.`);
  return code;
}

function currentJob(environment: NodeJS.ProcessEnv): Job {
  if (environment.GITHUB_ACTIONS) return githubJob(environment);
  if (environment.GITLAB_CI) return gitlabJob(environment);
  throw unfitJob('Run this in a job of GitHub Actions or GitLab CI.');
}

async function judge(job: Job, flags: CiFlags): Promise<Outcome> {
  const policies = flags.policies === undefined ? undefined : new PolicyFolder(flags.policies);
  return withChange(fetchCommits(job), job.head, { ...flags, branch: job.branch }, async (change) => {
    const groups = change.states ? await describeImpact(computeHere, change.states, change.changes) : [];
    const report = await reportOn(change, policies);
    const verdict = reportAsMarkdown(report, MOST_CHARACTERS / 3);
    const isEmpty = report.targets === 0;
    process.stdout.write(`${isEmpty ? '' : `${impactAsText(groups)}\n`}${reportAsText(report)}`);
    const impact = isEmpty ? '' : impactAsMarkdown(groups, MOST_CHARACTERS - verdict.length);
    return { code: Number(!isPassed(report)), markdown: verdict + impact, report };
  });
}

/** The comment of an earlier push must not go on saying that all is well. */
function asOutcome(error: unknown): Outcome {
  process.stdout.write(printable(`veranda: ${messageOf(error)}\n`));
  // The log hides the job's secrets, and a comment would not.
  return { code: 2, markdown: "### This change could not be checked\nThe job's log says why.\n", report: NO_CHANGE };
}
