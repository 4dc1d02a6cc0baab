import type {
  AnswerOf,
  InboxItem,
  JobSummary,
  PackageSummary,
  Repository,
  Revision,
  RevisionLink,
  RolloutSummary,
  Site,
  Target,
} from '@veranda/api';
import { someOf } from '@veranda/workflow';
import { hasWorkspace } from '../basics/filters';
import type { Server } from '../basics/server';

export interface Filters {
  readonly repository?: string;
  readonly package?: string;
  readonly workspace?: string;
  readonly lifecycle?: Revision['lifecycle'];
  readonly labels?: string;
  readonly search?: string;
}

/** One kind of thing that `veranda get` lists. */
export interface Listing<Item = unknown> {
  readonly filters: readonly (keyof Filters)[];
  list(
    server: Server,
    filters: Filters,
  ): Promise<{ readonly items: readonly Item[]; readonly unread?: readonly string[] }>;
  /** Where the API has more to say of one than its list does. */
  one?(server: Server, name: string): Promise<Item>;
  /** What other commands take. */
  nameOf(item: Item): string;
  readonly header: readonly string[];
  /** The cells after the name. */
  cellsOf(item: Item): (string | number)[];
}

const repositories: Listing<Repository> = {
  filters: [],
  list: (server) => server.call('GET /repositories'),
  nameOf: ({ name }) => name,
  header: ['NAME', 'STATE', 'PACKAGES', 'PUBLISH', 'BRANCH', 'URL', 'PROBLEM'],
  cellsOf: (it) => [
    it.state,
    it.packageCount,
    it.publish,
    it.branch,
    it.url,
    it.error ?? it.obstacles[0] ?? it.readOnly ?? '',
  ],
};

const packages: Listing<PackageSummary> = {
  filters: ['repository', 'search'],
  list: (server, { repository, search }) => server.all('GET /packages', { query: { repository, q: search } }),
  nameOf: (it) => `${it.repository}/${it.package}`,
  header: ['NAME', 'CURRENT', 'DRAFTS', 'PROPOSALS', 'UPGRADE', 'AGE'],
  cellsOf: ({ head, drafts, proposals }) => [
    head.id,
    drafts,
    proposals,
    head.availableUpgrade ?? '',
    ageOf(head.updatedAt),
  ],
};

const revisions: Listing<Revision> = {
  filters: ['repository', 'package', 'workspace', 'lifecycle', 'search'],
  async list(server, { repository, package: name, lifecycle, workspace, search }): Promise<AnswerOf<'GET /revisions'>> {
    const page = await server.all('GET /revisions', { query: { repository, package: name, lifecycle, q: search } });
    const items = page.items.filter((it) => hasWorkspace(it.workspace, workspace));
    return { ...page, items, total: items.length };
  },
  one: (server, id) => server.call('GET /revisions/:id', { params: { id } }),
  nameOf: ({ id }) => id,
  header: ['ID', 'LIFECYCLE', 'REVISION', 'BY', 'AGE', 'NOTES'],
  cellsOf(it): string[] {
    const notes = [
      it.latest && 'current',
      it.hasConflicts && 'conflicts',
      it.pullRequest?.number && `#${it.pullRequest.number}`,
    ];
    return [it.lifecycle, versionOf(it), it.updatedBy.name, ageOf(it.updatedAt), notes.filter(Boolean).join(', ')];
  },
};

const targets: Listing<Target> = {
  filters: ['repository', 'search'],
  list: (server, { repository: name, search: q }) =>
    name === undefined
      ? server.all('GET /targets', { query: { q } })
      : server.all('GET /repositories/:name/targets', { params: { name }, query: { q } }),
  nameOf: (it) => `${it.repository}/${it.name}`,
  header: ['NAME', 'KIND', 'ENVIRONMENT', 'CLUSTER', 'BUILD', 'SYNC', 'IMAGES'],
  cellsOf: (it) => [it.kind, it.environment, it.cluster, it.status ?? '', syncOf(it), someOf(it.images, 2)],
};

const sites: Listing<Site> = {
  filters: ['labels', 'search'],
  list: (server, { labels, search }) => server.call('GET /fleet', { query: { labels, q: search } }),
  nameOf: ({ variant }) => variant,
  header: ['NAME', 'BLUEPRINT', 'HAS', 'WANTS', 'STAGE', 'OPEN', 'SYNC', 'LABELS', 'PROBLEM'],
  cellsOf: (it) => [
    it.blueprint.package,
    versionOf(it.published?.upstream),
    versionOf(it.wanted),
    it.conflicts > 0 ? 'conflicts' : it.stage,
    it.open?.id ?? '',
    syncOf(it),
    Object.entries(it.labels)
      .map((pair) => pair.join('='))
      .join(','),
    it.problem ?? '',
  ],
};

const jobs: Listing<JobSummary> = {
  filters: [],
  list: (server) => server.call('GET /jobs'),
  one: (server, id) => server.call('GET /jobs/:id', { params: { id } }),
  nameOf: ({ id }) => id,
  header: ['ID', 'STATE', 'DONE', 'FAILED', 'BY', 'AGE', 'TITLE'],
  cellsOf: (it) => [it.state, `${it.done}/${it.total}`, it.failed, it.by.name, ageOf(it.startedAt), it.title],
};

const rollouts: Listing<RolloutSummary> = {
  filters: [],
  list: (server) => server.call('GET /rollouts'),
  one: (server, id) => server.call('GET /rollouts/:id', { params: { id } }),
  nameOf: ({ id }) => id,
  header: ['ID', 'STATE', 'STAGE', 'AGE', 'TITLE', 'SUMMARY'],
  cellsOf: (it) => [it.state, it.stage, ageOf(it.createdAt), it.title, it.summary],
};

const inbox: Listing<InboxItem> = {
  filters: [],
  list: (server) => server.call('GET /inbox', { query: { wait: 'true' } }),
  nameOf: ({ revision }) => revision.id,
  header: ['ID', 'NEEDS', 'AGE', 'SUMMARY'],
  cellsOf: ({ kind, revision, summary }) => [kind, ageOf(revision.updatedAt), summary],
};

export const LISTINGS: Readonly<Record<string, Listing>> = {
  repositories,
  packages,
  revisions,
  targets,
  sites,
  jobs,
  rollouts,
  inbox,
};

function versionOf(revision: RevisionLink | null | undefined): string {
  if (!revision || revision.revision === 0) return '';
  return revision.revision > 0 ? `v${revision.revision}` : revision.workspace;
}

function syncOf({ deliveries }: Pick<Target, 'deliveries'>): string {
  return [...new Set(deliveries.map(({ sync, health }) => (sync === 'synced' ? health : sync)))].join(', ');
}

function ageOf(time: string): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  const units = [
    ['d', 86_400],
    ['h', 3600],
    ['m', 60],
  ] as const;
  const [unit, length] = units.find(([, size]) => seconds >= 2 * size) ?? ['s', 1];
  return `${Math.floor(seconds / length)}${unit}`;
}
