import { z } from 'zod';
import { remark, version } from './common';
import { dictionary } from './dictionary';
import { promotion } from './promotions';
import { diff } from './review';
import type { RouteTable } from './route';

const MOST_PACKAGES = 10_000;

const word = z.string().min(1).max(1000).regex(/^\S+$/, 'Leave out spaces');
const text = z.string().max(100_000);
const filter = {
  kind: word.optional().describe('Only resources of this kind.'),
  name: word.optional().describe('Only resources of this name.'),
};

const metadata = z.strictObject({
  key: word,
  value: text.nullable().describe('Null removes it.'),
  ...filter,
  templates: z.boolean().optional().describe('Also in pod templates. A selector is never changed.'),
});

const edits = z
  .strictObject({
    image: z.strictObject({
      name: word.describe('As it is deployed, without tag or digest.'),
      newName: word.optional(),
      newTag: z
        .string()
        .regex(/^\w[\w.-]{0,127}$/, 'Use letters, digits, "_", "." and "-"')
        .optional(),
      digest: z
        .string()
        .regex(/^[a-z0-9]+:[0-9a-f]{32,128}$/, 'Write it as sha256: and its hex digits')
        .optional(),
    }),
    chart: z.strictObject({ name: word, version: z.string().trim().min(1).max(200) }),
    setter: z.strictObject({ name: word, value: text }),
    field: z.strictObject({
      ...filter,
      kind: word,
      path: z.string().min(1).max(1000).describe('Such as `spec.template.spec.containers[name=app].image`.'),
      value: z
        .union([text, z.number(), z.boolean()])
        .describe('A text is read as YAML, unless the field holds a text.'),
    }),
    label: metadata,
    annotation: metadata,
    functionVersion: z.strictObject({ image: word, version: word }),
    function: z
      .strictObject({ image: word, configMap: dictionary(text).optional() })
      .describe('A built-in function. It runs once, and is not added to the pipeline.'),
    script: z.strictObject({ source: text.min(1) }).describe('Starlark.'),
    change: z.strictObject({ revision: z.string(), version }).describe('What this draft changes, through the merge.'),
    promote: promotion.describe('What has changed in another environment, through the merge.'),
  })
  .partial();

const place = { repository: z.string().min(1).max(1000), package: z.string().min(1).max(1000) };
const state = z
  .string()
  .max(200)
  .optional()
  .describe('What the branch held in the preview. The job says if it has moved.');

const part = z
  .string()
  .regex(/^[a-z\d][a-z\d-]{0,39}$/, 'Use up to 40 small letters, digits and "-"')
  .optional();

const selection = z.strictObject({
  ...place,
  targets: z.array(z.string().max(1000)).min(1).max(MOST_PACKAGES).optional().describe('By name. No other may change.'),
  part: part.describe('To name a package several times: each gets a draft, named `workspace-part`.'),
  state,
});

const bulkEdit = edits.extend({ packages: z.array(selection).min(1).max(MOST_PACKAGES) });

export const editJob = bulkEdit
  .extend({
    action: z.literal('edit'),
    workspace: z.string().describe('Names the drafts.'),
    message: remark.optional(),
  })
  .describe('With exactly one kind of edit.');

const compared = diff.pick({ files: true, changes: true });

const editGroup = z
  .object({
    id: z.string(),
    status: z.enum(['changed', 'conflicts', 'unchanged', 'skipped', 'failed']),
    message: z.string(),
    notes: z.array(z.string()).describe('What deserves a look.'),
    settings: z.array(z.string()).describe('The inputs of functions that the edit goes into, each as a sentence.'),
    members: z.array(z.object({ ...place, target: z.string().optional(), part, state })),
    sources: compared.nullable().describe('What changes in the files of the first member. Only 100 groups have it.'),
    built: compared.nullable().describe('For a target: what changes in its output.'),
  })
  .meta({ id: 'EditGroup' });

const editPreview = z.object({
  title: z.string(),
  items: z.array(editGroup),
  taken: z.array(z.string()).describe('The workspaces that some of the packages have already.'),
});

export const editRoutes = {
  'POST /edits/preview': {
    summary: 'What one edit would do to many packages, grouped where that is the same. It writes nothing',
    body: bulkEdit,
    answer: editPreview,
  },
} satisfies RouteTable;

export type Edits = z.infer<typeof edits>;
export type EditSelection = z.infer<typeof selection>;
export type EditGroup = z.infer<typeof editGroup>;
export type EditPreview = z.infer<typeof editPreview>;
