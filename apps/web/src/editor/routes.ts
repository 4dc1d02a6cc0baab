import { createRoute } from '@tanstack/react-router';
import { revision } from '../app/parent-routes';
import { oneOf, positiveInteger, type Search, text } from '../app/search-params';
import { lazyTab } from '../revision/lazy-tab';

const VIEWS = ['form', 'setters', 'pipeline'] as const;

export interface FilesSearch {
  readonly path?: string;
  readonly line?: number;
  /** Instead of the file's text alone. */
  readonly show?: (typeof VIEWS)[number];
}

export const editorRoutes = [
  createRoute({
    getParentRoute: () => revision,
    path: 'files',
    validateSearch: (search: Search): FilesSearch => ({
      path: text(search.path),
      line: positiveInteger(search.line),
      show: oneOf(VIEWS, search.show),
    }),
    component: lazyTab(async () => (await import('./files-tab')).FilesTab),
  }),
] as const;
