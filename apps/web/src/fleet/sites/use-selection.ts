import type { Site } from '@veranda/api';
import { useRef, useState } from 'react';
import { useShortcuts } from '../../ui';

export interface Selection {
  /** Only sites on screen, so that a filter never hides what an action applies to. */
  readonly chosen: readonly Site[];
  readonly has: (site: Site) => boolean;
  /** With `extend`, every site from the one toggled last goes the same way. */
  readonly toggle: (site: Site, extend: boolean) => void;
  readonly toggleAll: () => void;
}

export function useSelection(sites: readonly Site[]): Selection {
  const [names, setNames] = useState<ReadonlySet<string>>(new Set());
  const last = useRef<string>(undefined);
  const has = ({ variant }: Site): boolean => names.has(variant);
  const chosen = sites.filter(has);

  const toggle = (site: Site, extend: boolean): void => {
    const [at, anchor] = [sites.indexOf(site), sites.findIndex(({ variant }) => variant === last.current)];
    const range = extend && anchor >= 0 ? sites.slice(Math.min(at, anchor), Math.max(at, anchor) + 1) : [site];
    const next = new Set(names);
    for (const { variant } of range) next[has(site) ? 'delete' : 'add'](variant);
    last.current = site.variant;
    setNames(next);
  };
  const toggleAll = (): void => setNames(new Set(chosen.length > 0 ? [] : sites.map(({ variant }) => variant)));
  const toggleFocused = (): void =>
    document.activeElement?.closest('tr')?.querySelector<HTMLElement>('[type=checkbox]')?.click();
  useShortcuts('Fleet', [
    { keys: 'x', label: 'Select this row', run: toggleFocused },
    { keys: 'a', label: 'Select all or none', run: toggleAll },
  ]);
  return { chosen, has, toggle, toggleAll };
}
