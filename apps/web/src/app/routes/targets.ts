import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import type { TargetsSearch } from '../../targets/targets-search';
import { oneOf, type Search, text } from '../../ui/search-params';
import { root } from './parents';

export function targetsSearch(search: Search): TargetsSearch {
  return {
    q: text(search.q),
    part: oneOf(['graph', 'compare'], search.part),
    by: oneOf(['cluster'], search.by),
    application: text(search.application),
    from: text(search.from),
    to: text(search.to),
    view: oneOf(['split', 'inline'], search.view),
  };
}

export const targetRoutes = [
  createRoute({
    getParentRoute: () => root,
    path: '/repositories/$repository/targets',
    validateSearch: targetsSearch,
    remountDeps: ({ params }) => params.repository,
    component: lazyRouteComponent(() => import('../../targets/targets-page'), 'TargetsPage'),
  }),
] as const;
