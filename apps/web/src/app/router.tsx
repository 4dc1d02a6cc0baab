import { createRoute, createRouter, lazyRouteComponent } from '@tanstack/react-router';
import type { Lifecycle } from '@veranda/api';
import { lazyTab } from '../catalog/lazy-tab';
import { InboxPage } from '../inbox/inbox-page';
import { FirstTab } from '../revision/first-tab';
import { searchFilters } from '../search/filters';
import { lifecycles } from '../ui/lifecycle';
import { Loading } from '../ui/query-state';
import { oneOf, parseSearch, type Search, stringifySearch, text } from '../ui/search-params';
import { CrashPage, NotFoundPage } from './error-pages';
import { clusterRoutes } from './routes/clusters';
import { conflictRoutes } from './routes/conflicts';
import { draftRoutes } from './routes/drafts';
import { fileRoutes } from './routes/files';
import { fleetRoutes } from './routes/fleet';
import { manifestRoutes } from './routes/manifests';
import { revision, root } from './routes/parents';
import { rolloutRoutes } from './routes/rollouts';
import { targetRoutes } from './routes/targets';
import { variantRoutes } from './routes/variants';

const inbox = createRoute({ getParentRoute: () => root, path: '/', component: InboxPage });

const repositories = createRoute({
  getParentRoute: () => root,
  path: '/repositories',
  validateSearch: (search: Search): { q?: string; action?: 'register' } => ({
    q: text(search.q),
    action: oneOf(['register'], search.action),
  }),
  component: lazyRouteComponent(() => import('../repositories/repositories-page'), 'RepositoriesPage'),
});

const packages = createRoute({
  getParentRoute: () => root,
  path: '/packages',
  validateSearch: (search: Search): { q?: string; repository?: string } => ({
    q: text(search.q),
    repository: text(search.repository),
  }),
  component: lazyRouteComponent(() => import('../packages/packages-page'), 'PackagesPage'),
});

const onePackage = createRoute({
  getParentRoute: () => root,
  path: '/repositories/$repository/package',
  // The name cannot be part of the path, from which browsers drop the root package's name, ".".
  validateSearch: (search: Search): { name: string } => ({ name: text(search.name) ?? '.' }),
  // Or the last package's revisions and buttons would stand under the next one's name until it is read.
  remountDeps: ({ params, search }) => [params.repository, search.name],
  component: lazyRouteComponent(() => import('../packages/package-page'), 'PackagePage'),
});

const revisions = createRoute({
  getParentRoute: () => root,
  path: '/revisions',
  validateSearch: (search: Search): { q?: string; repository?: string; lifecycle?: Lifecycle } => ({
    q: text(search.q),
    repository: text(search.repository),
    lifecycle: oneOf(lifecycles, search.lifecycle),
  }),
  component: lazyRouteComponent(() => import('../packages/revisions-page'), 'RevisionsPage'),
});

const search = createRoute({
  getParentRoute: () => root,
  path: '/search',
  validateSearch: searchFilters,
  component: lazyRouteComponent(() => import('../search/search-page'), 'SearchPage'),
});

const activity = createRoute({
  getParentRoute: () => root,
  path: '/activity',
  validateSearch: (search: Search): { q?: string; site?: string } => ({ q: text(search.q), site: text(search.site) }),
  component: lazyRouteComponent(() => import('../activity/activity-page'), 'ActivityPage'),
});

const policies = createRoute({
  getParentRoute: () => root,
  path: '/policies',
  component: lazyRouteComponent(() => import('../policies/policies-page'), 'PoliciesPage'),
});

const tabs = [
  createRoute({
    getParentRoute: () => revision,
    path: '/',
    // Not loaded lazily: a redirect that came late would overrule wherever the user had gone meanwhile.
    component: FirstTab,
  }),
  ...fileRoutes,
  ...conflictRoutes,
  ...manifestRoutes,
  createRoute({
    getParentRoute: () => revision,
    path: 'changes',
    validateSearch: (search: Search): { against?: string; view?: 'split' | 'inline'; show?: 'edits' | 'source' } => ({
      against: text(search.against),
      view: oneOf(['split', 'inline'], search.view),
      show: oneOf(['edits', 'source'], search.show),
    }),
    component: lazyTab(async () => (await import('../revision/changes/changes-tab')).ChangesTab),
  }),
  createRoute({
    getParentRoute: () => revision,
    path: 'render',
    component: lazyTab(async () => (await import('../revision/render/render-tab')).RenderTab),
  }),
  createRoute({
    getParentRoute: () => revision,
    path: 'history',
    component: lazyTab(async () => (await import('../revision/history/history-tab')).HistoryTab),
  }),
  createRoute({
    getParentRoute: () => revision,
    path: 'lineage',
    component: lazyTab(async () => (await import('../revision/lineage/lineage-tab')).LineageTab),
  }),
  createRoute({
    getParentRoute: () => revision,
    path: 'discussion',
    component: lazyTab(async () => (await import('../revision/discussion/discussion-tab')).DiscussionTab),
  }),
] as const;

export const router = createRouter({
  routeTree: root.addChildren([
    inbox,
    repositories,
    packages,
    onePackage,
    revisions,
    search,
    activity,
    policies,
    revision.addChildren(tabs),
    ...targetRoutes,
    ...fleetRoutes,
    ...rolloutRoutes,
    ...draftRoutes,
    ...variantRoutes,
    ...clusterRoutes,
  ]),
  parseSearch,
  stringifySearch,
  notFoundMode: 'root',
  defaultPreload: 'intent',
  defaultPendingComponent: Loading,
  defaultErrorComponent: CrashPage,
  defaultNotFoundComponent: NotFoundPage,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
