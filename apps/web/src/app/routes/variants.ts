import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { oneOf, type Search, text } from '../../ui/search-params';
import { type NewKind, newKinds } from '../../variants/kinds';
import { root } from './parents';

/** With `cluster`, the objects are those of its Porch. */
type View = { as?: 'form' | 'yaml'; cluster?: string };
const viewIn = (search: Search): View => ({ as: oneOf(['form', 'yaml'], search.as), cluster: text(search.cluster) });

export const variantRoutes = [
  createRoute({
    getParentRoute: () => root,
    path: '/variants',
    validateSearch: (search: Search): { tab?: 'sets' | 'sources'; q?: string; ready?: 'false' } => ({
      tab: oneOf(['sets', 'sources'], search.tab),
      q: text(search.q),
      ready: oneOf(['false'], search.ready),
    }),
    component: lazyRouteComponent(() => import('../../variants/list/variants-page'), 'VariantsPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: '/variants/$name',
    remountDeps: ({ params }) => params,
    component: lazyRouteComponent(() => import('../../variants/variant-page'), 'VariantPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: '/objects/new',
    /** Without a kind, any YAML is applied. `from` is the id of the upstream revision to start with, and `starter` names a policy. */
    validateSearch: (search: Search): View & { kind?: NewKind; from?: string; starter?: string } => ({
      ...viewIn(search),
      kind: oneOf(newKinds, search.kind),
      from: text(search.from),
      starter: text(search.starter),
    }),
    remountDeps: ({ search }) => [search.kind, search.from, search.starter, search.cluster],
    component: lazyRouteComponent(() => import('../../variants/edit/new-object-page'), 'NewObjectPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: '/objects/$kind/$name',
    validateSearch: (search: Search): View & { action?: 'delete' } => ({
      ...viewIn(search),
      action: oneOf(['delete'], search.action),
    }),
    remountDeps: ({ params, search }) => [params, search.cluster],
    component: lazyRouteComponent(() => import('../../variants/edit/object-page'), 'ObjectPage'),
  }),
] as const;
