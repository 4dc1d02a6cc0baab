import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import type { FleetFilter, Stage } from '@veranda/api';
import { root } from '../app/parent-routes';
import { oneOf, type Search, text } from '../app/search-params';
import { stageNames } from './stages';

const fleet = createRoute({
  getParentRoute: () => root,
  path: '/fleet',
  validateSearch: (search: Search): FleetFilter => ({
    q: text(search.q),
    labels: text(search.labels),
    at: text(search.at),
  }),
  component: lazyRouteComponent(() => import('./fleet-page'), 'FleetPage'),
});

const sites = createRoute({
  getParentRoute: () => fleet,
  path: '/',
  /** `rollout` is the upstream revision that the rollout dialog is open for. */
  validateSearch: (search: Search): { stage?: Stage; rollout?: string } => ({
    stage: oneOf(stageNames, search.stage),
    rollout: text(search.rollout),
  }),
  component: lazyRouteComponent(() => import('./sites/sites-tab'), 'SitesTab'),
});

const conflicts = createRoute({
  getParentRoute: () => fleet,
  path: 'conflicts',
  validateSearch: (search: Search): { group?: string } => ({ group: text(search.group) }),
  component: lazyRouteComponent(() => import('./conflicts/conflicts-tab'), 'ConflictsTab'),
});

const review = createRoute({
  getParentRoute: () => fleet,
  path: 'review',
  validateSearch: (search: Search): { group?: string; view?: 'split' | 'inline' } => ({
    group: text(search.group),
    view: oneOf(['split', 'inline'], search.view),
  }),
  component: lazyRouteComponent(() => import('./review/review-tab'), 'ReviewTab'),
});

const removals = createRoute({
  getParentRoute: () => fleet,
  path: 'removals',
  component: lazyRouteComponent(() => import('./removals/removals-tab'), 'RemovalsTab'),
});

const jobs = createRoute({
  getParentRoute: () => fleet,
  path: 'jobs',
  validateSearch: (search: Search): { job?: string } => ({ job: text(search.job) }),
  component: lazyRouteComponent(() => import('./jobs/jobs-tab'), 'JobsTab'),
});

export const fleetRoutes = [fleet.addChildren([sites, conflicts, review, removals, jobs])] as const;
