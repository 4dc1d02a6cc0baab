import { z } from 'zod';
import { actor, data, finding, pageOf, pageQuery, remark, version } from './common';
import { fileMode } from './files';
import { refusals, revision, revisionActions } from './revisions';
import { risk } from './risks';
import type { RouteTable } from './route';

export const subject = z.object({
  file: z.string(),
  resource: z.string().nullable().describe('Kind/name, or null in a file that holds no resource.'),
  path: z
    .array(z.union([z.string(), z.record(z.string(), data)]))
    .describe('Map keys, and key fields that pick a list entry. Empty for the whole resource or file.'),
  field: z.string().describe('The path as text.'),
});

export const place = z.object({ file: z.string(), line: z.int(), endLine: z.int() });

export const change = subject
  .extend({
    change: z.enum(['added', 'removed', 'changed', 'moved', 'reordered']),
    before: data.optional(),
    after: data.optional(),
    typeChanged: z.boolean(),
    place: place.nullable(),
    setBy: z
      .string()
      .nullable()
      .optional()
      .describe('In a diff: the function that made the change, or null for a hand edit.'),
    secret: z.boolean().optional().describe('Whether its values should be masked.'),
  })
  .meta({ id: 'Change' });

export const fileState = z.object({
  text: z.string().nullable().describe('Null for a binary.'),
  masked: z.string().optional().describe('The text with a numbered stand-in for each secret value, if it has any.'),
  size: z.int(),
  mode: fileMode,
});
const fileChange = z
  .object({ path: z.string(), before: fileState.nullable(), after: fileState.nullable() })
  .meta({ id: 'FileChange' });

export const diff = z
  .object({
    version,
    against: z.string().nullable().describe('What it is compared with, in words; null if all of it is new.'),
    files: z.array(fileChange),
    changes: z.array(change),
  })
  .meta({ id: 'Diff' });

const changeSummary = z
  .object({
    changes: z.array(change).describe('The three that tell the most, without long values and without secret ones.'),
    total: z.int().describe('A change that several resources or targets share counts once.'),
    resources: z.int(),
    files: z.int().describe('How many differ, if only in comments or layout.'),
    targets: z
      .int()
      .nullable()
      .describe('How many it changes. Null for a kpt package that nothing builds on, and with `against`.'),
  })
  .meta({ id: 'ChangeSummary' });

const check = z
  .object({
    name: z.string().describe('Such as `render`, `build`, `validation`, `conflicts`, `gates` or `staleness`.'),
    passed: z.boolean(),
    summary: z.string(),
    details: z.array(z.string()),
    findings: z.array(finding).describe('Those that have a place in a file.'),
  })
  .meta({ id: 'Check' });

const readiness = z
  .strictObject({
    type: z.string().trim().min(1).max(316),
    gate: z.boolean().describe('Whether publishing waits for it to be True.'),
    onProposal: z
      .boolean()
      .optional()
      .describe('Whether the gate is met on the proposal, so that only approving waits. Left out, it stays as it is.'),
    status: z.enum(['True', 'False', 'Unknown']).nullable().describe('Null if there is no condition.'),
    reason: z.string().max(1024).optional(),
    message: remark.optional(),
  })
  .meta({ id: 'Readiness' });

const decision = z.object({ actor, at: z.string(), message: z.string() }).nullable();
const publication = z.object({ revision, proposed: decision, approved: decision }).meta({ id: 'Publication' });

const inboxItem = z
  .object({
    kind: z.enum([
      'review',
      'pull-request',
      'deletion',
      'conflicts',
      'failing',
      'build',
      'policy',
      'upgrade',
      'moved',
      'untagged',
      'draft',
      'unchecked',
    ]),
    revision,
    summary: z.string(),
    overlay: z.string().optional().describe('For `build`: the folder that fails, unless it is the root.'),
  })
  .meta({ id: 'InboxItem' });

const comparing = z.object({
  against: z
    .string()
    .optional()
    .describe('A revision id, or `upstream`. By default, what a draft began from, or the revision before.'),
});

export const reviewRoutes = {
  'GET /revisions/:id/diff': { summary: 'What a revision changes', query: comparing, answer: diff },
  'GET /revisions/:id/summary': {
    summary: 'The same in brief, as the inbox shows it. For the package `.`, it is about built output',
    query: comparing,
    answer: changeSummary,
  },
  'GET /revisions/:id/checks': {
    summary: 'The checks that proposing and approving enforce, and the actions that they leave open',
    answer: z.object({
      version,
      items: z.array(check),
      risks: z.array(risk),
      hasBrokenPatches: z
        .boolean()
        .describe('Whether a kustomize patch no longer applies, which is resolved like a conflict.'),
      actions: revisionActions,
      refusals,
    }),
  },
  'POST /risks': {
    summary: 'The distinct risks of many revisions, for approving them together. It changes nothing',
    body: z.strictObject({
      revisions: z
        .array(z.strictObject({ id: z.string(), version }))
        .min(1)
        .max(10_000),
      deletion: z.boolean().optional().describe('Asks for the risks of deleting these published revisions.'),
    }),
    answer: z.object({
      items: z.array(
        risk.extend({
          revision: z.string().describe('The first that has it, to which its place belongs.'),
          revisions: z.int().describe('How many have it.'),
        }),
      ),
      unchecked: z.array(z.string()).describe('Those that have changed since, or cannot be checked.'),
    }),
  },
  'POST /revisions/:id/set-aside': {
    summary: "Move a draft's changes outside its package to a new branch, which its history then names",
    body: z.strictObject({ version }),
    answer: revision,
  },
  'GET /revisions/:id/conditions': {
    summary: 'Readiness gates and conditions',
    answer: z.object({ version, items: z.array(readiness) }),
  },
  'POST /revisions/:id/conditions': {
    summary: 'Set a gate and its condition for the content of a draft or a proposal; with neither, remove it',
    body: z.strictObject({ version, condition: readiness }),
    answer: revision,
  },
  'GET /publications': {
    summary: "A package's published revisions from the newest: who proposed and approved each, when and why",
    query: z.object({ repository: z.string(), package: z.string(), limit: pageQuery.limit, cursor: pageQuery.cursor }),
    answer: pageOf(publication),
  },
  'POST /revisions/:id/roll-back': {
    summary: 'Propose to undo the revisions published after this one; it stays a draft if a check fails',
    body: z.strictObject({ message: remark.optional() }),
    answer: revision,
    status: 201,
  },
  'GET /inbox': {
    summary: 'What waits for a decision. It answers at once, and drafts are checked in the background',
    query: z.object({
      wait: z
        .enum(['true', 'false'])
        .optional()
        .describe('With `true`, answer only when every repository is read and all are checked.'),
    }),
    answer: z.object({
      items: z.array(inboxItem),
      pending: z
        .int()
        .describe('How many items are still to be checked. A repository that is still being read has none yet.'),
    }),
  },
} satisfies RouteTable;

export type Change = z.infer<typeof change>;
export type FileChange = z.infer<typeof fileChange>;
export type Diff = z.infer<typeof diff>;
export type ChangeSummary = z.infer<typeof changeSummary>;
export type Check = z.infer<typeof check>;
export type InboxItem = z.infer<typeof inboxItem>;
export type Readiness = z.infer<typeof readiness>;
export type Publication = z.infer<typeof publication>;
