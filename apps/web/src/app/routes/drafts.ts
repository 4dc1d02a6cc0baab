import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import type { DraftFilter } from '@veranda/api';
import { oneOf, type Search, text } from '../../ui/search-params';
import { root } from './parents';

const drafts = createRoute({
  getParentRoute: () => root,
  path: '/drafts',
  validateSearch: (search: Search): DraftFilter => ({
    workspace: text(search.workspace),
    repository: text(search.repository),
    lifecycle: oneOf(['Draft', 'Proposed'], search.lifecycle),
    q: text(search.q),
  }),
  component: lazyRouteComponent(() => import('../../drafts/drafts-page'), 'DraftsPage'),
});

const list = createRoute({
  getParentRoute: () => drafts,
  path: '/',
  component: lazyRouteComponent(() => import('../../drafts/list-tab'), 'ListTab'),
});

const conflicts = createRoute({
  getParentRoute: () => drafts,
  path: 'conflicts',
  validateSearch: (search: Search): { group?: string } => ({ group: text(search.group) }),
  component: lazyRouteComponent(() => import('../../drafts/conflicts-tab'), 'ConflictsTab'),
});

const review = createRoute({
  getParentRoute: () => drafts,
  path: 'review',
  validateSearch: (search: Search): { group?: string; view?: 'split' | 'inline' } => ({
    group: text(search.group),
    view: oneOf(['split', 'inline'], search.view),
  }),
  component: lazyRouteComponent(() => import('../../drafts/review-tab'), 'ReviewTab'),
});

export const draftRoutes = [drafts.addChildren([list, conflicts, review])] as const;
