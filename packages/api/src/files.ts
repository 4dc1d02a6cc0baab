import { z } from 'zod';
import { fileEdits, fileTexts, remark, version } from './common';
import { overwritten } from './overwritten';
import { revision } from './revisions';
import type { RouteTable } from './route';

export const fileMode = z.enum(['regular', 'executable', 'symlink', 'submodule']);

const revisionFiles = z
  .object({
    version,
    files: fileTexts,
    masked: z.array(z.string()).describe('The paths whose secret values are masked, since you may not see them.'),
    unread: z
      .array(z.string())
      .optional()
      .describe('In the package `.`: the paths of the files that are not sent. Ask for each by `path`.'),
    ignoresAbove: z
      .array(z.object({ text: z.string(), folder: z.string().describe("The package's, counted from that file.") }))
      .optional()
      .describe('The .gitignore files of the folders above the package, from the git root down.'),
    executables: z.array(z.string()).describe('The paths in `files` that are executable.'),
    binaries: z
      .array(z.object({ path: z.string(), size: z.int(), mode: fileMode }))
      .describe('All that is not editable text, symlinks included.'),
  })
  .meta({ id: 'RevisionFiles' });

export const edits = {
  version,
  files: fileEdits,
  moves: z
    .array(z.strictObject({ from: z.string(), to: z.string() }))
    .optional()
    .describe('Renames, applied in order before `files`. They keep modes, and work on binaries.'),
};

export const fileRoutes = {
  'GET /revisions/:id/files': {
    summary: 'The files of a revision, now or at an earlier version',
    query: z.object({
      version: version.optional(),
      lazy: z
        .enum(['true', 'false'])
        .optional()
        .describe('In the package `.`: send only the files that the revision changes.'),
      ignores: z.enum(['true', 'false']).optional().describe('With `true`, also send `ignoresAbove`.'),
      path: z.string().optional().describe('In the package `.`: send only this file, and the kustomizations above it.'),
    }),
    answer: revisionFiles,
  },
  'GET /revisions/:id/raw': {
    summary: 'Download one file',
    query: z.object({ path: z.string(), version: version.optional() }),
    answer: 'bytes',
  },
  'PATCH /revisions/:id/files': {
    summary: 'Save and render a draft. A stale version is merged if it can be; else 409 edit-conflict with `conflicts`',
    body: z.strictObject({
      ...edits,
      message: remark.optional(),
      base: fileEdits
        .optional()
        .describe(
          'For edits that began in another draft: what the files that they touch held there. They are merged in.',
        ),
      keepConflicts: z.boolean().optional().describe('Instead of 409, save with the conflicts open for the workbench.'),
    }),
    answer: revision.extend({ overwritten }),
  },
  'POST /revisions/:id/restore': {
    summary: 'Give a draft the content of one of its earlier versions, open conflicts included',
    body: z.strictObject({ version, to: version }),
    answer: revision,
  },
} satisfies RouteTable;

export type RevisionFiles = z.infer<typeof revisionFiles>;
export type Overwritten = z.infer<typeof overwritten>[number];
