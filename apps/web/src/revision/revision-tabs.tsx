import { Link, useMatchRoute, useNavigate } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { useChecks } from '../catalog/use-checks';
import { useComments } from '../comments/use-comments';
import { Tag, useShortcuts } from '../ui';
import classes from '../ui/tabs.module.css';

const conflictsTab = { to: '/revisions/$id/conflicts', label: 'Conflicts', keys: 'g m' } as const;
const discussionTab = { to: '/revisions/$id/discussion', label: 'Discussion', keys: 'g d' } as const;
const tabs = [
  { to: '/revisions/$id/files', label: 'Files', keys: 'g f' },
  { to: '/revisions/$id/changes', label: 'Changes', keys: 'g c' },
  { to: '/revisions/$id/render', label: 'Render', keys: 'g e', kptOnly: true },
  { to: '/revisions/$id/manifests', label: 'Manifests', keys: 'g b' },
  conflictsTab,
  { to: '/revisions/$id/history', label: 'History', keys: 'g h' },
  { to: '/revisions/$id/lineage', label: 'Lineage', keys: 'g l', kptOnly: true },
  discussionTab,
] as const;

export function RevisionTabs({ revision }: { revision: Revision }): ReactNode {
  const navigate = useNavigate();
  const params = { id: revision.id };
  const onConflicts = useMatchRoute()({ to: conflictsTab.to });
  const checks = useChecks(revision).data;
  const hasConflicts = revision.hasConflicts || checks?.hasBrokenPatches;
  const comments = useComments(revision.id).data?.items.length ?? 0;
  const shown = tabs.filter((tab) =>
    tab === conflictsTab ? hasConflicts || onConflicts : !('kptOnly' in tab && revision.plain),
  );
  useShortcuts(
    'Go to',
    shown.map(({ to, label, keys }) => ({ keys, label, run: () => navigate({ to, params }) })),
  );
  return (
    <nav aria-label="Revision" className={classes.tabs}>
      {shown.map(({ to, label }) => (
        <Link key={to} to={to} params={params}>
          {label} {to === discussionTab.to && comments > 0 && <Tag>{comments}</Tag>}
        </Link>
      ))}
    </nav>
  );
}
