import { z } from 'zod';
import { actor, data, problem, version } from './common';
import { change, fileState, place, subject } from './review';
import { revision, revisionLink, strategy, upgradeTarget } from './revisions';
import type { RouteTable } from './route';

export const mergeKind = z.enum([
  'upgrade',
  'concurrent-edit',
  'stale-draft',
  'roll-back',
  'pushed-edit',
  'bulk-edit',
  'promotion',
]);

export function sides<Side extends z.ZodType>(side: Side): z.ZodObject<{ base: Side; upstream: Side; local: Side }> {
  return z.object({ base: side, upstream: side, local: side });
}

const remedyKind = z.enum(['setter', 'unmark', 'exclude', 'list', 'revert', 'drop']);
const take = z.strictObject({
  take: z.enum(['local', 'upstream', 'both']),
  remedy: remedyKind
    .optional()
    .describe('How to keep a value that the pipeline overwrites. By default the first that works, but never `drop`.'),
});
const yaml = z.strictObject({ yaml: z.string().describe('The value at the path, or the resource. Blank deletes it.') });
const text = z.strictObject({ text: z.string().describe('A multi-line string or a text file, as it is.') });
export const resolution = z.union([take, yaml, text]);
const named = { id: z.string() };
const choice = z.union(
  [take.extend(named), yaml.extend(named), text.extend(named), z.strictObject({ ...named, reopen: z.literal(true) })],
  { error: 'Give an `id` and one of `take` (local, upstream or both), `yaml`, `text` or `reopen`' },
);

const authors = z.object({ upstream: z.string(), local: z.string() });
const held = z.string().optional().describe('What the draft holds here, as one would type it. Empty if it is absent.');

export const conflict = subject
  .extend({
    id: z.string(),
    kind: z.enum(['field', 'resource', 'text', 'binary', 'comment', 'location', 'subpackage']),
    summary: z.string().describe('In plain words.'),
    base: data,
    upstream: data,
    local: data,
    sides: sides(
      z.object({
        present: z.boolean().describe('Tells a deletion from a null.'),
        text: z.string().describe('What to type to get this side.'),
        place: place.nullable().describe("Its lines in that side's file, or those of the nearest thing around it."),
      }),
    ),
    hunks: z.array(z.union([z.object({ merged: z.string() }), sides(z.string())])).optional(),
    canKeepBoth: z.boolean(),
    canType: z.enum(['yaml', 'text']).nullable(),
    signature: z.string().describe('Equal for the same conflict in other packages.'),
    resolution: resolution.nullable(),
    held,
    secret: z.boolean().optional().describe('Whether its values should be masked.'),
    overwrite: z
      .object({
        side: z.enum(['local', 'upstream']),
        by: z.enum(['pipeline', 'build', 'injection']),
        function: z.string(),
        setters: z.array(z.string()),
      })
      .optional()
      .describe("Set if `side` is a person's value, and the other side what this function makes of it."),
    authors: authors.optional().describe('In a concurrent edit: whose each side is.'),
  })
  .meta({ id: 'Conflict' });

const mergeReport = z
  .object({
    kind: mergeKind.nullable().describe('Null if no merge is open.'),
    labels: sides(z.string()).nullable().describe('What each side is, such as "web v2".'),
    authors: authors.optional().describe('In a concurrent edit: who saved each side.'),
    items: z.array(conflict).describe('Resolved ones too, until the last is resolved.'),
    taken: z.array(change).describe('What upstream changed, and merged cleanly.'),
    kept: z.array(change).describe('What local changed, merged cleanly, and the render leaves in place.'),
    settled: z.array(subject).describe('Where the sides differ only by the work of the pipeline.'),
    notices: z.array(subject.extend({ message: z.string() })),
  })
  .meta({ id: 'MergeReport' });

const authorship = z.object({ by: actor, at: z.string(), label: z.string(), revisionId: z.string().nullable() });

const conflictSources = z
  .object({
    files: sides(z.array(fileState.omit({ mode: true }).extend({ path: z.string() }))).describe(
      'The file that holds the conflict on each side, if any; for a subpackage, all of its files.',
    ),
    changedBy: z.object({ upstream: authorship.nullable(), local: authorship.nullable() }),
    remedies: z
      .array(z.object({ kind: remedyKind.nullable(), label: z.string(), alsoChanges: z.array(subject) }))
      .describe('For an `overwrite`: the ways to keep the value, best first. Each has been rendered.'),
  })
  .meta({ id: 'ConflictSources' });

const upstreamVersion = z
  .object({
    ref: z.string(),
    label: z.string(),
    current: z.boolean().describe('Whether this is the locked version, and still holds the files that were taken.'),
    moved: z.boolean().describe('Whether this is the locked tag, and now holds other files.'),
    order: z
      .enum(['newer', 'same', 'older'])
      .nullable()
      .describe('How its commit stands to the locked one, by ancestry and else by date. Null if that one is lost.'),
    suggested: z.boolean().describe('Whether this is the upgrade that waits. At most one is.'),
    revision: revisionLink.nullable().describe('If it is a revision of a registered repository.'),
  })
  .meta({ id: 'UpstreamVersion' });

const upgradePreview = mergeReport
  .extend({
    strategy,
    discarded: z.array(change).describe('The local edits that this strategy would lose.'),
    breaks: z
      .array(z.object({ file: z.string(), line: z.int().nullable(), summary: z.string() }))
      .describe('The kustomize patches that would break, and, without a line, the folders that would not build.'),
    refusal: z.string().nullable().describe('Why this strategy will not upgrade the package.'),
  })
  .meta({ id: 'UpgradePreview' });

export const mergingRoutes = {
  'GET /revisions/:id/upstream-versions': {
    summary: 'The versions that a revision can be moved to: the branch that it follows, then tags from the newest',
    answer: z.object({ items: z.array(upstreamVersion) }),
  },
  'GET /revisions/:id/upgrade': {
    summary: 'What an upgrade would do; nothing is written',
    query: z.object(upgradeTarget),
    answer: upgradePreview,
  },
  'POST /revisions/:id/upgrade': {
    summary: 'Upgrade a draft in place. For a published revision, create a draft with the source `upgrade`',
    body: z.strictObject({ version, ...upgradeTarget }),
    answer: revision,
  },
  'POST /revisions/:id/catch-up': {
    summary: 'Merge into a stale draft what was published since it began. A proposal goes back to draft',
    body: z.strictObject({ version }),
    answer: revision.extend({
      note: z.string().nullable().describe('If both had moved to other upstream versions: which move gave way.'),
    }),
  },
  'GET /revisions/:id/conflicts': {
    summary: "A draft's open merge",
    answer: mergeReport.extend({
      waiting: z.int().describe('How many more are open in other merges, which follow this one.'),
      version,
    }),
  },
  'GET /revisions/:id/conflicts/:conflict': {
    summary: 'The files around a conflict, and who changed each side',
    answer: conflictSources,
  },
  'GET /revisions/:id/conflicts/:conflict/raw': {
    summary: "Download one side's file",
    query: z.object({ side: z.enum(['base', 'upstream', 'local']) }),
    answer: 'bytes',
  },
  'POST /revisions/:id/conflicts/:conflict/check': {
    summary: 'The problems that a resolution would bring; nothing is written',
    body: resolution,
    answer: z.object({ problems: z.array(problem), held }),
  },
  'POST /revisions/:id/resolutions': {
    summary: 'Resolve or reopen conflicts, and render',
    body: z.strictObject({ version, resolutions: z.array(choice).min(1) }),
    answer: revision,
  },
} satisfies RouteTable;

export type Resolution = z.infer<typeof resolution>;
export type Choice = z.infer<typeof choice>;
export type Conflict = z.infer<typeof conflict>;
export type MergeReport = z.infer<typeof mergeReport>;
export type ConflictSources = z.infer<typeof conflictSources>;
export type UpstreamVersion = z.infer<typeof upstreamVersion>;
export type UpgradePreview = z.infer<typeof upgradePreview>;
