import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import type { FleetFilter, Stage } from '@veranda/api';
import { stageNames } from '../../fleet/stages';
import { oneOf, type Search, text } from '../../ui/search-params';
import { root } from './parents';
import { targetsSearch } from './targets';

const fleet = createRoute({
  getParentRoute: () => root,
  path: '/fleet',
  validateSearch: (search: Search): FleetFilter => ({
    q: text(search.q),
    labels: text(search.labels),
    at: text(search.at),
  }),
  component: lazyRouteComponent(() => import('../../fleet/fleet-page'), 'FleetPage'),
});

const sites = createRoute({
  getParentRoute: () => fleet,
  path: '/',
  /** The rollout dialog is open for the upstream revision `rollout` and the selected sites, or for `offer` and all that lack it. */
  validateSearch: (search: Search): { stage?: Stage; rollout?: string; offer?: string } => ({
    stage: oneOf(stageNames, search.stage),
    rollout: text(search.rollout),
    offer: text(search.offer),
  }),
  component: lazyRouteComponent(() => import('../../fleet/sites/sites-tab'), 'SitesTab'),
});

const conflicts = createRoute({
  getParentRoute: () => fleet,
  path: 'conflicts',
  validateSearch: (search: Search): { group?: string } => ({ group: text(search.group) }),
  component: lazyRouteComponent(() => import('../../fleet/conflicts-tab'), 'ConflictsTab'),
});

const review = createRoute({
  getParentRoute: () => fleet,
  path: 'review',
  validateSearch: (search: Search): { group?: string; view?: 'split' | 'inline' } => ({
    group: text(search.group),
    view: oneOf(['split', 'inline'], search.view),
  }),
  component: lazyRouteComponent(() => import('../../fleet/review-tab'), 'ReviewTab'),
});

const removals = createRoute({
  getParentRoute: () => fleet,
  path: 'removals',
  component: lazyRouteComponent(() => import('../../fleet/removals/removals-tab'), 'RemovalsTab'),
});

const jobs = createRoute({
  getParentRoute: () => fleet,
  path: 'jobs',
  validateSearch: (search: Search): { job?: string } => ({ job: text(search.job) }),
  component: lazyRouteComponent(() => import('../../fleet/jobs/jobs-tab'), 'JobsTab'),
});

const targets = createRoute({
  getParentRoute: () => fleet,
  path: 'targets',
  validateSearch: targetsSearch,
  component: lazyRouteComponent(() => import('../../targets/targets-view'), 'TargetsView'),
});

export const fleetRoutes = [fleet.addChildren([sites, targets, conflicts, review, removals, jobs])] as const;
