import { lazy } from 'react';

export const LazyTextDiff = lazy(async () => ({ default: (await import('./text-diff')).TextDiff }));
