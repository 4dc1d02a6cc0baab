import { z } from 'zod';
import { kindName, version } from './common';
import { change } from './review';
import type { RouteTable } from './route';

export const denials = z
  .partialRecord(
    z.enum(['create', 'save', 'propose', 'decide', 'delete', 'register', 'sync', 'unregister', 'variants', 'sets']),
    z.string(),
  )
  .meta({ id: 'Denials', description: "By action in Porch, why the cluster's RBAC forbids it." });

export const delivery = z
  .object({
    cluster: z.string(),
    tool: z.enum(['Flux', 'Argo CD', 'Config Sync']),
    object: z.string().describe('Such as `Kustomization flux-system/apps`.'),
    path: z.string().describe('The folder that it delivers, from the git root.'),
    sync: z
      .enum(['synced', 'out-of-sync', 'pinned', 'suspended', 'failed', 'unknown'])
      .describe('`synced`: what it reads is the same at `commit` as on the branch.'),
    health: z
      .enum(['healthy', 'progressing', 'degraded', 'suspended', 'unknown'])
      .describe("Of the branch's content, so never `healthy` unless it is synced."),
    commit: z.string(),
    message: z.string(),
    checkedAt: z.string(),
    error: z.string().nullable().describe('Why this may be out of date.'),
  })
  .meta({ id: 'Delivery', description: 'An object that makes a cluster follow a folder in git.' });

const cluster = z
  .object({
    name: z.string(),
    context: z.string().nullable().describe("Null for the credentials of Veranda's own pod."),
    server: z.string().nullable(),
    namespace: z.string().nullable(),
    prefix: z.string(),
    configured: z.boolean().describe('Whether a flag or the config file connects it.'),
    state: z.enum(['connecting', 'ready', 'failing']),
    error: z.string().nullable().describe('Why it is failing. Its data is then as last seen.'),
    checkedAt: z.string().nullable().describe('When it last answered.'),
    problems: z.array(z.string()).describe('What cannot be read or shown although it answers.'),
    porch: z.object({ repositories: z.int(), denied: denials }).nullable().describe('Null if it runs no Porch.'),
  })
  .meta({ id: 'Cluster' });

const context = z.object({ name: z.string(), server: z.string(), namespace: z.string(), current: z.boolean() });

const trial = z
  .object({
    resource: z.string().describe('Kind/name'),
    namespace: z.string(),
    outcome: z
      .enum(['create', 'change', 'keep', 'delete', 'orphan', 'refused', 'unchecked'])
      .describe('`orphan`: the revision does not have it, and it stays in the cluster.'),
    message: z.string(),
    changes: z.array(change).describe("From the live object to what it would become. A Secret's have no values."),
  })
  .meta({ id: 'Trial' });

export const clusterRoutes = {
  'GET /clusters': {
    summary: 'List the connected clusters',
    answer: z.object({
      items: z.array(cluster),
      connectBlocker: z.string().nullable().describe('Why no cluster can be connected over HTTP.'),
    }),
  },
  'GET /contexts': {
    summary: "List the contexts of the server's kubeconfig; no cluster is contacted",
    answer: z.object({ items: z.array(context) }),
  },
  'POST /clusters': {
    summary: 'Connect one of those contexts; answers once the cluster has',
    body: z.strictObject({
      name: z.string(),
      context: z.string(),
      namespace: z.string().optional().describe("By default, the context's."),
      prefix: z.string().optional().describe('Goes before the names of its Porch repositories.'),
    }),
    answer: cluster,
    status: 201,
  },
  'POST /clusters/:name/refresh': { summary: 'Check a cluster and its RBAC now', answer: cluster },
  'DELETE /clusters/:name': { summary: 'Disconnect a cluster; nothing in it is touched', answer: 'nothing' },
  'GET /clusters/:name/kinds': { summary: "A cluster's custom kinds", answer: z.object({ items: z.array(kindName) }) },
  'GET /clusters/:name/sources': {
    summary: 'The names of the objects of a kind that could be injection sources',
    query: kindName,
    answer: z.object({ items: z.array(z.string()) }),
  },
  'POST /clusters/:name/sources': {
    summary: 'Copy one into the control repository as an injection source, and keep it in step',
    body: z.strictObject({ ...kindName.shape, name: z.string() }),
    answer: z.object({ key: z.string() }),
    status: 201,
  },
  'POST /revisions/:id/dry-run': {
    summary: "Have a cluster try a revision's manifests without storing them, and compare them with what is live",
    body: z.strictObject({
      cluster: z.string(),
      overlay: z.string().min(1).optional().describe('Needed if the package has several. `.` is its root.'),
    }),
    answer: z.object({ version, items: z.array(trial), notes: z.array(z.string()) }),
  },
} satisfies RouteTable;

export type Cluster = z.infer<typeof cluster>;
export type Trial = z.infer<typeof trial>;
export type Denials = z.infer<typeof denials>;
export type Delivery = z.infer<typeof delivery>;
