import { createRoute } from '@tanstack/react-router';
import { lazyTab } from '../../catalog/lazy-tab';
import { oneOf, positiveInteger, type Search, text } from '../../ui/search-params';
import { revision } from './parents';

interface ManifestsSearch {
  overlay?: string;
  /** In the output. */
  line?: number;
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
      line: positiveInteger(search.line),
      part: oneOf(['changes', 'patches'], search.part),
      patch: text(search.patch),
      against: text(search.against),
      view: oneOf(['split', 'inline'], search.view),
    }),
    component: lazyTab(async () => (await import('../../revision/manifests/manifests-tab')).ManifestsTab),
  }),
] as const;
