import { Link, useNavigate } from '@tanstack/react-router';
import type { Site } from '@veranda/api';
import type { ReactNode } from 'react';
import { countOf, Tag, useShortcuts } from '../ui';
import classes from '../ui/tabs.module.css';
import { useShownRemovals } from './removals/use-shown-removals';
import { useFleetFilter } from './use-fleet';

export function FleetTabs({ sites }: { sites: readonly Site[] }): ReactNode {
  const search = useFleetFilter();
  const navigate = useNavigate();
  const inConflict = sites.filter(({ conflicts }) => conflicts > 0).length;
  const toReview = sites.filter(({ open, conflicts, stage }) => open && conflicts === 0 && stage !== 'working').length;
  const toRemove = useShownRemovals().data?.length ?? 0;
  const tabs = [
    { to: '/fleet', label: 'Sites', keys: 'g f', count: 0, tone: 'neutral' },
    { to: '/fleet/targets', label: 'Targets', keys: 'g t', count: 0, tone: 'neutral' },
    { to: '/fleet/conflicts', label: 'Conflicts', keys: 'g m', count: inConflict, tone: 'bad' },
    { to: '/fleet/review', label: 'Review', keys: 'g c', count: toReview, tone: 'warn' },
    { to: '/fleet/removals', label: 'Removals', keys: 'g x', count: toRemove, tone: 'bad' },
    { to: '/fleet/jobs', label: 'Jobs', keys: 'g j', count: 0, tone: 'neutral' },
  ] as const;
  useShortcuts(
    'Go to',
    tabs.map(({ to, label, keys }) => ({ keys, label, run: () => navigate({ to, search }) })),
  );
  return (
    <nav aria-label="Fleet" className={classes.tabs}>
      {tabs.map(({ to, label, count, tone }) => (
        <Link key={to} to={to} search={search} activeOptions={{ exact: true, includeSearch: false }}>
          {label} {count > 0 && <Tag tone={tone}>{countOf(count, 'site')}</Tag>}
        </Link>
      ))}
    </nav>
  );
}
