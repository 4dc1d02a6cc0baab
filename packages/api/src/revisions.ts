import { z } from 'zod';
import { revisionActionNames } from './action-names';
import { actor, pageOf, pageQuery, remark, version } from './common';
import { overwritten } from './overwritten';
import { acknowledge } from './risks';
import type { RouteTable } from './route';

const lifecycle = z.enum(['Draft', 'Proposed', 'Published', 'DeletionProposed']);
export const strategy = z.enum(['resource-merge', 'fast-forward', 'force-delete-replace', 'copy-merge']);

export const revisionLink = z
  .object({
    id: z.string(),
    repository: z.string(),
    package: z.string(),
    workspace: z.string(),
    revision: z
      .int()
      .describe("As in Porch: 0 until published; -1 for the branch's content or a tag that is no number."),
    lifecycle,
  })
  .meta({ id: 'RevisionLink' });

export const revisionActions = z
  .array(z.enum(revisionActionNames).meta({ id: 'RevisionAction' }))
  .describe('What can be done with the revision, the natural next step first.');

export const refusals = z
  .partialRecord(revisionActions.element, z.string())
  .describe('By action, why the caller cannot take it now.');

const pullRequest = z
  .object({
    number: z.int().nullable().describe('Null until it is opened, and on a host whose API Veranda does not use.'),
    url: z.string().nullable().describe('Its page; or, without a number, where to open it.'),
    state: z.enum(['open', 'closed', 'merged']),
    branch: z.string().nullable().describe('The branch that it is from.'),
    revisions: z.int().describe('How many revisions share it.'),
    approvedBy: actor
      .nullable()
      .describe('Who approved this version. It is merged as soon as nothing is left to wait for.'),
    waitsFor: z.array(z.string()).describe('Once it is approved: what keeps it from being merged.'),
    otherFiles: z
      .array(z.string())
      .describe('What others changed on its branch outside its revisions, as far as the first 20.'),
    problem: z.string().nullable().describe('Why it could not be opened, updated or finished. Veranda tries again.'),
    foreign: z
      .object({ title: z.string(), author: z.string(), isFork: z.boolean() })
      .nullable()
      .describe('For a pull request that Veranda did not open.'),
  })
  .meta({ id: 'PullRequest' });

export const revision = revisionLink
  .extend({
    version,
    onBranch: z
      .boolean()
      .describe('Whether this is the package as it stands on the branch, whose name is the workspace.'),
    latest: z
      .boolean()
      .describe('Whether this is what is deployed: the latest tag if the branch equals it, and else the branch.'),
    latestRelease: z.boolean().describe("Whether this is the package's newest tag, or its branch if it has none."),
    untagged: z
      .object({ branch: revisionLink, release: revisionLink })
      .nullable()
      .describe("Set on the package's branch and its newest tag, if they differ."),
    offBranch: z.boolean().describe('Whether this is a tag of a package that is not on the branch.'),
    plain: z.boolean().describe('Whether its package is `.` with no Kptfile: all that lies outside the kpt packages.'),
    description: z.string(),
    hasConflicts: z.boolean(),
    pullRequest: pullRequest.nullable(),
    availableUpgrade: z.string().nullable().describe('`upstream.newerRef`, unless this revision is a past one.'),
    actions: revisionActions,
    updatedBy: actor,
    updatedAt: z.string(),
    upstream: z
      .object({
        repo: z.string(),
        directory: z.string(),
        ref: z.string(),
        commit: z.string(),
        strategy,
        current: revisionLink.nullable().describe('The locked revision, if it is in a registered repository.'),
        newer: revisionLink.nullable().describe('The revision to upgrade to. It is never an older commit.'),
        newerRef: z.string().nullable().describe('The ref to upgrade to, also for a tag that is no revision.'),
        moved: z.boolean().describe('Whether the locked tag now names other files than it did.'),
      })
      .nullable(),
  })
  .meta({ id: 'Revision' });

const packageSummary = z
  .object({
    repository: z.string(),
    package: z.string(),
    head: revision.describe('What is deployed; else the latest tag, or the newest draft.'),
    drafts: z.int(),
    proposals: z.int(),
    published: z.int().describe('Not counting the branch.'),
  })
  .meta({ id: 'Package' });

export const upgradeTarget = {
  to: z.string().optional().describe('The id of the upstream revision to move to.'),
  ref: z.string().optional().describe('Instead of `to`: a tag, branch or commit of the upstream, registered or not.'),
  strategy: strategy.optional().describe("By default the Kptfile's, or else resource-merge."),
};

export const archive = z.string().describe('The bytes of a .tar.gz, .tar or .zip, in base64.');

const source = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('init'), description: z.string().max(1000).optional() }),
  z.strictObject({ type: z.literal('copy'), from: z.string() }),
  z.strictObject({ type: z.literal('clone'), from: z.string() }),
  z.strictObject({ type: z.literal('import'), address: z.string() }),
  z.strictObject({ type: z.literal('archive'), archive }),
  z.strictObject({ type: z.literal('upgrade'), from: z.string(), ...upgradeTarget }),
]);

const historyEntry = z
  .object({
    version,
    action: z.enum(['created', 'saved', 'proposed', 'rejected', 'reopened', 'approved']),
    actor,
    at: z.string(),
    message: z.string(),
  })
  .meta({ id: 'HistoryEntry' });

const step = { body: z.strictObject({ version, message: remark.optional() }), answer: revision };

export const revisionRoutes = {
  'GET /packages': {
    summary: 'List packages by repository and name',
    query: z.object({ repository: z.string().optional(), ...pageQuery }),
    answer: pageOf(packageSummary),
  },
  'GET /revisions': {
    summary: 'List revisions by repository and package; unpublished ones first, then the newest',
    query: z.object({
      repository: z.string().optional(),
      package: z.string().optional(),
      lifecycle: lifecycle.optional(),
      ...pageQuery,
    }),
    answer: pageOf(revision),
  },
  'POST /revisions': {
    summary: 'Create a draft',
    body: z.strictObject({ repository: z.string(), package: z.string(), workspace: z.string(), source }),
    answer: revision.extend({ overwritten: overwritten.optional() }),
    status: 201,
  },
  'GET /revisions/:id': {
    summary: 'Get a revision, and what the caller may not do with it. It runs no checks',
    answer: revision.extend({ refusals }),
  },
  'DELETE /revisions/:id': {
    summary: 'Discard a draft or a proposal; answers with the revision as it was',
    query: z.object({ version }),
    answer: revision,
  },
  'GET /revisions/:id/history': {
    summary: 'The steps that made a revision, newest first',
    answer: z.object({ items: z.array(historyEntry) }),
  },
  'POST /revisions/:id/propose': { summary: 'Propose a draft for review', ...step },
  'POST /revisions/:id/approve': {
    summary: 'Publish the version of a proposal that was reviewed; it stays proposed while its pull request waits',
    ...step,
    body: step.body.extend({ acknowledge }),
  },
  'POST /revisions/:id/edit': {
    summary: "Begin edits to someone else's pull request; proposing pushes them to its branch",
    ...step,
  },
  'POST /revisions/:id/reject': { summary: 'Send a proposal back to draft', ...step },
  'POST /revisions/:id/propose-deletion': { summary: 'Propose to delete a published revision', ...step },
  'POST /revisions/:id/approve-deletion': {
    summary: 'Delete it; answers with the revision as it was',
    ...step,
    body: step.body.extend({ acknowledge }),
  },
  'POST /revisions/:id/reject-deletion': { summary: 'Keep it published', ...step },
} satisfies RouteTable;

export type Lifecycle = z.infer<typeof lifecycle>;
export type Strategy = z.infer<typeof strategy>;
export type RevisionLink = z.infer<typeof revisionLink>;
export type Revision = z.infer<typeof revision>;
export type PullRequest = z.infer<typeof pullRequest>;
export type RevisionAction = Revision['actions'][number];
export type Refusals = z.infer<typeof refusals>;
export type PackageSummary = z.infer<typeof packageSummary>;
export type HistoryEntry = z.infer<typeof historyEntry>;
