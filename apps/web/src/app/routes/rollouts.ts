import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { type Search, text } from '../../ui/search-params';
import { root } from './parents';

export const rolloutRoutes = [
  createRoute({
    getParentRoute: () => root,
    path: '/rollouts',
    component: lazyRouteComponent(() => import('../../rollouts/rollouts-page'), 'RolloutsPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: '/rollouts/$id',
    validateSearch: (search: Search): { stage?: string; state?: string; site?: string } => ({
      stage: text(search.stage),
      state: text(search.state),
      site: text(search.site),
    }),
    remountDeps: ({ params }) => params.id,
    component: lazyRouteComponent(() => import('../../rollouts/rollout-page'), 'RolloutPage'),
  }),
] as const;
