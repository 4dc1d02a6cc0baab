import { createRoute } from '@tanstack/react-router';
import { revision } from '../app/parent-routes';
import { oneOf, type Search, text } from '../app/search-params';
import { lazyTab } from '../revision/lazy-tab';

interface ManifestsSearch {
  overlay?: string;
  part?: 'changes' | 'patches';
  patch?: string;
  against?: string;
  view?: 'split' | 'inline';
}

export const manifestRoutes = [
  createRoute({
    getParentRoute: () => revision,
    path: 'manifests',
    validateSearch: (search: Search): ManifestsSearch => ({
      overlay: text(search.overlay),
      part: oneOf(['changes', 'patches'], search.part),
      patch: text(search.patch),
      against: text(search.against),
      view: oneOf(['split', 'inline'], search.view),
    }),
    component: lazyTab(async () => (await import('./manifests-tab')).ManifestsTab),
  }),
] as const;
