import { z } from 'zod';
import { delivery } from './clusters';
import { data, fileEdits, finding, pageOf, pageQuery, version } from './common';
import { edits } from './files';
import { waiver } from './rendering';
import { diff } from './review';
import type { RouteTable } from './route';

const kind = z
  .enum([
    'kpt',
    'kustomize',
    'helm',
    'manifests',
    'flux-kustomization',
    'flux-helm-release',
    'argo-application',
    'argo-application-set',
  ])
  .meta({ id: 'TargetKind' });

const named = z.object({
  name: z.string().describe('Its path. After `#` comes its values file, or the object that declares it.'),
  path: z.string().describe('Its folder, from the git root.'),
  kind,
});

const target = named
  .extend({
    repository: z.string(),
    package: z.string().describe('The package whose drafts edit it.'),
    revision: z.string().nullable().describe("The branch's revision in which it can be opened."),
    overlay: z.string().describe("Its `overlay` in that revision's manifests."),
    application: z.string().describe('This and the next two are read from names, for the grid.'),
    environment: z.string(),
    cluster: z.string(),
    deployments: z.array(z.object({ tool: z.enum(['flux', 'argo-cd']), name: z.string(), cluster: z.string() })),
    deliveries: z.array(delivery).describe('How it stands in the connected clusters.'),
    status: z.enum(['built', 'incomplete', 'failed']).nullable().describe('Null until it has been built.'),
    reason: z.string().nullable(),
    images: z.array(z.string()),
    charts: z.array(z.object({ name: z.string(), version: z.string() })),
  })
  .meta({ id: 'Target' });

const targetQuery = z.object({
  ...pageQuery,
  q: pageQuery.q.describe('Words that must all occur in its name, its clusters, its images or its charts.'),
  build: z.enum(['true', 'false']).optional().describe('With `true`, those not built yet are built in the background.'),
});

const targetPage = pageOf(target).extend({
  pending: z.int().describe('How many are not built yet.'),
  unread: z.array(z.string()).describe('Why some targets may be missing.'),
  environments: z.array(z.string()).describe('Those of all pages, in the order in which a change passes them.'),
  clusters: z.array(z.string()).describe('Likewise.'),
});

const graphNode = z
  .object({ name: z.string(), kind: z.string(), isTarget: z.boolean(), buildsOn: z.array(z.string()) })
  .meta({ id: 'GraphNode' });

const status = z.enum(['changed', 'added', 'removed', 'failed', 'incomplete']);

const imageChange = z.object({
  resource: z.string(),
  container: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
});

const builtDifference = diff.pick({ files: true, changes: true }).extend({ images: z.array(imageChange) });

const impactGroup = builtDifference
  .extend({
    targets: z.array(z.string()),
    status,
    reason: z.string().nullable(),
    isWorse: z.boolean().describe('Whether it has failed or is incomplete, and was not before.'),
    waiverName: z.string().nullable().describe('If it blocks and may be accepted as it is: the `function` to waive.'),
    waiver: waiver.nullable(),
  })
  .meta({
    id: 'ImpactGroup',
    description: 'Targets with the same difference, as the first of them has it. Each resource counts as a file.',
  });

const impact = z
  .object({
    version,
    targets: z
      .array(
        named.extend({
          status,
          reason: z.string().optional(),
          resources: z.array(
            z.object({
              apiVersion: z.string(),
              kind: z.string(),
              namespace: z.string(),
              name: z.string(),
              change: z.enum(['added', 'removed', 'changed']),
            }),
          ),
        }),
      )
      .describe('Without those that are unchanged.'),
    groups: z.array(impactGroup).describe('Those that it breaks come first, and then those whose images change.'),
    findings: z.array(finding).describe('What is wrong with these targets. Only an error blocks.'),
  })
  .meta({ id: 'Impact' });

const field = {
  target: z.string(),
  line: z.coerce.number<number>().int().min(1).describe("In the `text` of the target's manifests."),
};

export const targetRoutes = {
  'GET /targets': { summary: 'What every repository deploys from its branch', query: targetQuery, answer: targetPage },
  'GET /repositories/:name/targets': {
    summary: 'What a repository deploys from its branch',
    query: targetQuery,
    answer: targetPage,
  },
  'GET /repositories/:name/graph': {
    summary: "An application's targets, and all that they build on",
    query: z.object({ application: z.string().optional().describe('By default, all.') }),
    answer: z.object({ items: z.array(graphNode) }),
  },
  'GET /revisions/:id/impact': {
    summary: 'How a revision changes the built output of every target that it reaches',
    answer: impact,
  },
  'POST /revisions/:id/impact': {
    summary: 'The same with unsaved edits; nothing is written',
    body: z.strictObject(edits),
    answer: impact,
  },
  'GET /revisions/:id/reach': {
    summary: 'The targets that a file goes into',
    query: z.object({ path: z.string() }),
    answer: z.object({ items: z.array(named) }),
  },
  'GET /revisions/:id/targets/diff': {
    summary: 'How the output of one target differs from that of another',
    query: z.object({
      from: z.string(),
      to: z.string(),
      against: z.string().optional().describe('The revision that holds `from`, if it is another.'),
    }),
    answer: builtDifference.extend({ notes: z.array(z.string()).describe('Why either is not known in full.') }),
  },
  'GET /revisions/:id/targets/field': {
    summary: 'A field of built output, and the lines that set it',
    query: z.object(field),
    answer: z.object({
      resource: z.string(),
      field: z.string(),
      origins: z
        .array(z.object({ file: z.string(), line: z.int() }))
        .describe('The likeliest first. None if it comes from outside the repository.'),
    }),
  },
  'POST /revisions/:id/targets/field': {
    summary: 'Work out the edit that gives a built field a value; nothing is written',
    body: z.strictObject({
      ...field,
      version,
      value: z.string().max(10_000).describe('As in YAML.'),
      where: z.enum(['here', 'everywhere']),
    }),
    answer: z.object({
      files: fileEdits.describe('To apply it, save these.'),
      edit: diff.shape.files,
      targets: z.array(z.string()).describe('Those whose output it changes.'),
    }),
  },
  'GET /revisions/:id/values-schema': {
    summary: "What a values file may hold, by its chart's defaults and schema",
    query: z.object({ path: z.string() }),
    answer: z.object({ schema: data.describe('Null for any other file.'), definitions: data }),
  },
} satisfies RouteTable;

export type Target = z.infer<typeof target>;
export type GraphNode = z.infer<typeof graphNode>;
export type Impact = z.infer<typeof impact>;
export type ImpactGroup = z.infer<typeof impactGroup>;
export type ImageChange = z.infer<typeof imageChange>;
