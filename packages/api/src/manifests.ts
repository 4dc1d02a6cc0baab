import { z } from 'zod';
import { fileEdits, version } from './common';
import { waiver } from './rendering';
import { diff, place } from './review';
import type { RouteTable } from './route';

const overlay = z
  .string()
  .min(1)
  .describe(
    "A folder that has a kustomization, or `.` for the package's root. In the package `.`, the name of a target.",
  );
const waiverName = z.string().nullable().describe('If this may be accepted as it is: the `function` to waive.');

const gitOps = z.object({
  findings: z
    .array(z.object({ file: z.string(), line: z.int(), message: z.string() }))
    .describe('Where a tool that is not waived would deploy something else.'),
  tools: z
    .array(
      z.object({
        name: z.string(),
        blocks: z.boolean().describe('Whether the draft introduces a finding about it, and it is not waived.'),
        waiverName: z.string(),
        waiver: waiver.nullable(),
      }),
    )
    .describe('Those of Argo CD, Flux and Config Sync that would deploy something else.'),
});

const manifests = z
  .object({
    version,
    overlay: overlay.describe('The folder that was built.'),
    overlays: z.array(
      z.object({ folder: overlay, required: z.boolean().describe('False for a base that others build on.') }),
    ),
    failure: z.object({ code: z.string(), message: z.string(), waiverName, waiver: waiver.nullable() }).nullable(),
    text: z.string().describe('Empty after a failure.'),
    masked: z.string().nullable().describe('The text with a stand-in for each secret value, if it has any.'),
    resources: z.array(z.object({ kind: z.string(), namespace: z.string(), name: z.string(), line: z.int() })),
    remotes: z.array(z.object({ address: z.string(), commit: z.string().nullable().describe('Null for a file.') })),
    notes: z.array(z.string()).describe('Such as that a render would give something else.'),
    gitOps: gitOps.nullable().describe('Null outside a deployment repository.'),
  })
  .meta({ id: 'Manifests' });

const buildDiff = diff
  .pick({ files: true, changes: true })
  .extend({ overlay, failure: z.string().nullable() })
  .meta({ id: 'BuildDiff', description: 'Each resource counts as a file.' });

const patch = z
  .object({
    id: z.string(),
    status: z
      .enum(['applies', 'failed', 'unmatched', 'moved', 'unchecked', 'unread'])
      .describe('`unread` is for a value that a chart no longer reads.'),
    open: z.boolean().describe('Whether it is a conflict that blocks proposing.'),
    summary: z.string(),
    matched: z.int().nullable().describe('How many resources it selects; null if the build fails before it.'),
    place,
    also: z
      .array(z.string())
      .describe('The other files or targets that have the same conflict. A repair is made to them all.'),
    waiverName,
    waiver: waiver.nullable(),
  })
  .meta({ id: 'Patch' });

const excerpt = z
  .object({
    title: z.string().describe('The path of a file, or Kind/name.'),
    text: z.string(),
    masked: z.string().nullable(),
    line: z.int(),
    endLine: z.int(),
    missing: z.string().nullable().describe('What should follow those lines and does not.'),
  })
  .meta({ id: 'Excerpt' });

const repairResult = z.object({ mended: z.boolean(), summary: z.string() });

const repair = repairResult
  .extend({ kind: z.enum(['retarget', 'follow-item', 'create-parent', 'drop']), label: z.string(), files: fileEdits })
  .meta({ id: 'Repair', description: 'To apply it, save its `files`.' });

const patchDetail = patch
  .extend({
    version,
    source: excerpt,
    target: excerpt.nullable().describe('For a patch that matches nothing, the likeliest resource.'),
    was: excerpt.nullable().describe("The target before an upgrade or a change of a base's ref."),
    repairs: z.array(repair),
  })
  .meta({ id: 'PatchDetail' });

const address = z.strictObject({ address: z.string() });

const importPreview = z
  .object({
    ref: z.string(),
    commit: z.string(),
    files: z.int(),
    hasKptfile: z.boolean(),
    outside: z.array(z.string()).describe('What it needs from the rest of its repository. These become remote bases.'),
    enclosing: z.object({ directory: z.string(), address: z.string() }).nullable(),
  })
  .meta({ id: 'ImportPreview' });

export const manifestRoutes = {
  'POST /addresses/parse': {
    summary: 'How a git address is read; no host is asked',
    body: address,
    answer: z.object({ remote: z.string(), directory: z.string(), ref: z.string().nullable() }),
  },
  'POST /addresses/preview': { summary: 'What importing an address would bring', body: address, answer: importPreview },
  'GET /revisions/:id/manifests': {
    summary: 'Build one overlay of a revision as git holds it, and describe the result',
    query: z.object({ overlay: overlay.optional() }),
    answer: manifests,
  },
  'GET /revisions/:id/manifests.yaml': {
    summary: 'The same as plain YAML, for `kubectl apply -f`',
    query: z.object({ overlay: overlay.optional() }),
    answer: 'bytes',
  },
  'GET /revisions/:id/manifests/diff': {
    summary: 'How the output of each overlay changes',
    query: z.object({ against: z.string().optional().describe('As for the diff of files.') }),
    answer: diff.pick({ version: true, against: true }).extend({ items: z.array(buildDiff) }),
  },
  'POST /revisions/:id/manifests/refresh': {
    summary: "Ask the hosts of an overlay's remote bases again, even about tags",
    body: z.strictObject({ overlay }),
    answer: 'nothing',
  },
  'GET /fetches': {
    summary: 'The remote bases that builds are waiting for',
    answer: z.object({ items: z.array(z.object({ address: z.string(), since: z.string() })) }),
  },
  'GET /revisions/:id/patches': {
    summary: "What each of the package's kustomize patches does",
    answer: z.object({ version, items: z.array(patch) }),
  },
  'GET /revisions/:id/patches/:patch': {
    summary: 'A patch beside its target, with repairs that have each been built',
    answer: patchDetail,
  },
  'POST /revisions/:id/patches/:patch/check': {
    summary: 'Build with edits that should fix a patch; nothing is written',
    body: z.strictObject({ files: fileEdits }),
    answer: repairResult,
  },
} satisfies RouteTable;

export type Manifests = z.infer<typeof manifests>;
export type BuildDiff = z.infer<typeof buildDiff>;
export type Patch = z.infer<typeof patch>;
export type PatchDetail = z.infer<typeof patchDetail>;
export type Excerpt = z.infer<typeof excerpt>;
export type Repair = z.infer<typeof repair>;
export type ImportPreview = z.infer<typeof importPreview>;
