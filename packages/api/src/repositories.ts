import { z } from 'zod';
import { delivery, denials } from './clusters';
import { labels, role } from './common';
import type { RouteTable } from './route';

const publish = z.enum(['push', 'pull-request']);
const postsOnPullRequests = z
  .boolean()
  .describe("Whether other people's pull requests get a comment with their impact, and a status.");

const repository = z
  .object({
    name: z.string(),
    url: z.string(),
    branch: z.string(),
    directory: z.string(),
    deployment: z.boolean().describe('Whether what is published here is meant to be deployed.'),
    description: z.string(),
    labels: labels.describe('What sets select it by.'),
    credential: z.string().nullable().describe('The name of its credential, or for Porch of its Secret.'),
    publish: publish.describe('How an approved change reaches the branch, as last known.'),
    publishIsChosen: z.boolean().describe("False if `publish` follows the git host's rules for the branch."),
    postsOnPullRequests,
    host: z.string().nullable().describe('The kind of git host, if Veranda uses its API.'),
    obstacles: z.array(z.string()).describe('What will keep changes from the branch, each with its remedy.'),
    demo: z.boolean(),
    role: role.describe('Yours.'),
    state: z.enum(['loading', 'ready', 'failing']),
    error: z.string().nullable().describe('Why it is failing. Its revisions are then those last seen.'),
    readOnly: z.string().nullable().describe('Why nothing may be written to it, with the remedy.'),
    checkedAt: z.string().nullable().describe('When the remote last answered.'),
    packageCount: z.int(),
    plain: z.boolean().describe('Whether it deploys something outside every kpt package, and so has the package `.`.'),
    revisionCount: z.int(),
    porch: z
      .object({
        cluster: z.string(),
        namespace: z.string(),
        moved: z.boolean().describe('Whether it was handed to the v1alpha2 API, which hides its revisions.'),
        syncedAt: z.string().nullable().describe('When Porch last fetched it from git.'),
        denied: denials,
      })
      .nullable()
      .describe('Null unless Porch keeps it.'),
    deliveries: z.array(delivery),
  })
  .meta({ id: 'Repository' });

const registration = z.strictObject({
  name: z.string(),
  url: z.string().describe('An HTTPS, SSH or file address.'),
  branch: z.string().optional().describe("By default, the remote's default branch."),
  directory: z.string().optional(),
  deployment: z.boolean().optional(),
  description: z.string().max(1000).optional(),
  cluster: z.string().optional().describe("Registers it in that cluster's Porch, where the default branch is main."),
  credentials: z
    .union([
      z.strictObject({ secret: z.string().min(1) }),
      z.strictObject({ username: z.string(), password: z.string() }),
    ])
    .optional()
    .describe("`secret` names one of the server's credentials. For Porch: a Secret, or what to make one of."),
  publish: publish
    .optional()
    .describe('By default, `pull-request` whenever the git host says that the branch needs one.'),
  postsOnPullRequests: postsOnPullRequests.optional(),
  createBranch: z.boolean().optional().describe('For Porch: create the branch if it is missing.'),
});

export const repositoryRoutes = {
  'GET /repositories': { summary: 'List repositories', answer: z.object({ items: z.array(repository) }) },
  'POST /repositories': {
    summary: 'Register a git repository; answers once it is readable',
    body: registration,
    answer: repository,
    status: 201,
  },
  'GET /repositories/:name': { summary: 'Get a repository', answer: repository },
  'PATCH /repositories/:name': {
    summary: 'Change how a repository is published to',
    body: z.strictObject({
      publish: publish.nullable().optional().describe("Null follows the git host's rules."),
      postsOnPullRequests: postsOnPullRequests.optional(),
    }),
    answer: repository,
  },
  'POST /repositories/:name/refresh': {
    summary: 'Catch up with the remote and its pull requests now',
    answer: repository,
  },
  'POST /repositories/:name/sync': {
    summary: 'Ask Porch to fetch one of its repositories from git',
    answer: repository,
  },
  'DELETE /repositories/:name': { summary: 'Unregister a repository; its remote is not touched', answer: 'nothing' },
  'GET /credentials': {
    summary: 'List the git credentials that a repository can name; never what they hold',
    answer: z.object({
      items: z.array(
        z.object({ name: z.string(), url: z.string().describe('It is sent only to addresses under this.') }),
      ),
    }),
  },
  'DELETE /demo': { summary: "Unregister and delete the demo's repositories", answer: 'nothing' },
} satisfies RouteTable;

export type Repository = z.infer<typeof repository>;
