import { createRootRoute, createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { type ActionName, actionNames } from '../revision/actions/action-names';
import { Layout } from './layout';
import { oneOf, type Search } from './search-params';

export const root = createRootRoute({ component: Layout });

export const revision = createRoute({
  getParentRoute: () => root,
  path: '/revisions/$id',
  validateSearch: (search: Search): { action?: ActionName } => ({ action: oneOf(actionNames, search.action) }),
  remountDeps: ({ params }) => params.id,
  component: lazyRouteComponent(() => import('../revision/revision-page'), 'RevisionPage'),
});
