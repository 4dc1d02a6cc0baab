import { z } from 'zod';
import { COMMIT, type Job, readGiven, unfitJob } from './job';

const commit = z.string().regex(COMMIT);

const variablesSchema = z.object({
  CI_COMMIT_SHA: commit,
  CI_JOB_URL: z.url(),
  CI_MERGE_REQUEST_EVENT_TYPE: z.enum(['detached', 'merged_result', 'merge_train']),
  CI_MERGE_REQUEST_IID: z.coerce.number().int(),
  CI_MERGE_REQUEST_PROJECT_ID: z.string(),
  CI_MERGE_REQUEST_PROJECT_URL: z.url(),
  // It is missing once a fork has been deleted.
  CI_MERGE_REQUEST_SOURCE_PROJECT_ID: z.string().optional(),
  CI_MERGE_REQUEST_TARGET_BRANCH_NAME: z.string(),
  CI_PROJECT_DIR: z.string(),
  CI_SERVER_TLS_CA_FILE: z.string().optional(),
  CI_SERVER_URL: z.url(),
});

/** The commit is the branch's own, and this is its merge base. */
const detachedSchema = z
  .object({ CI_MERGE_REQUEST_DIFF_BASE_SHA: commit, CI_COMMIT_SHA: commit })
  .transform((it) => ({ base: it.CI_MERGE_REQUEST_DIFF_BASE_SHA, commit: it.CI_COMMIT_SHA }));

/** The commit holds the target branch too, so the merge base would show other people's changes. */
const mergedSchema = z
  .object({ CI_MERGE_REQUEST_TARGET_BRANCH_SHA: commit, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: commit })
  .transform((it) => ({ base: it.CI_MERGE_REQUEST_TARGET_BRANCH_SHA, commit: it.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA }));

export function gitlabJob(environment: NodeJS.ProcessEnv): Job {
  if (!environment.CI_MERGE_REQUEST_IID) throw unfitJob('Run this in a merge request pipeline.');
  const given = readGiven(variablesSchema, environment);
  const type = given.CI_MERGE_REQUEST_EVENT_TYPE;
  const { base, commit } = readGiven(type === 'detached' ? detachedSchema : mergedSchema, environment);
  const pullRequest = {
    server: given.CI_SERVER_URL,
    repository: given.CI_MERGE_REQUEST_PROJECT_URL,
    caFile: given.CI_SERVER_TLS_CA_FILE,
    number: given.CI_MERGE_REQUEST_IID,
    commit,
    isFork: given.CI_MERGE_REQUEST_SOURCE_PROJECT_ID !== given.CI_MERGE_REQUEST_PROJECT_ID,
  };
  return {
    head: given.CI_COMMIT_SHA,
    base,
    branch: given.CI_MERGE_REQUEST_TARGET_BRANCH_NAME,
    workspace: given.CI_PROJECT_DIR,
    url: given.CI_JOB_URL,
    pullRequest: type === 'merge_train' ? undefined : pullRequest,
    // GitLab's log has commands only in escape sequences, and those are never printed.
    shielded: (work) => work(),
    show(): void {},
  };
}
