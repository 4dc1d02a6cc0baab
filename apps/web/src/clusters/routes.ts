import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { root } from '../app/parent-routes';
import { oneOf, type Search } from '../app/search-params';

export const clusterRoutes = [
  createRoute({
    getParentRoute: () => root,
    path: '/clusters',
    validateSearch: (search: Search): { action?: 'connect' } => ({ action: oneOf(['connect'], search.action) }),
    component: lazyRouteComponent(() => import('./clusters-page'), 'ClustersPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: '/clusters/$cluster/variants',
    component: lazyRouteComponent(() => import('./porch-objects-page'), 'PorchObjectsPage'),
  }),
] as const;
