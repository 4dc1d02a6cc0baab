import { createRoute } from '@tanstack/react-router';
import { revision } from '../app/parent-routes';
import { type Search, text } from '../app/search-params';
import { lazyTab } from '../revision/lazy-tab';

export const conflictRoutes = [
  createRoute({
    getParentRoute: () => revision,
    path: 'conflicts',
    validateSearch: (search: Search): { conflict?: string } => ({ conflict: text(search.conflict) }),
    component: lazyTab(async () => (await import('./conflicts-tab')).ConflictsTab),
  }),
] as const;
