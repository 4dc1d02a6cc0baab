import { Button } from '@mantine/core';
import { Link, Outlet, useLocation, useNavigate } from '@tanstack/react-router';
import type { OpenDraft } from '@veranda/api';
import type { ReactNode } from 'react';
import { JobStrip } from '../bulk/jobs/job-strip';
import { SubjectsContext, subjectsCalled } from '../bulk/subjects';
import { QueryState, Tag, useShortcuts } from '../ui';
import { Page } from '../ui/page';
import classes from '../ui/tabs.module.css';
import { DraftFilters } from './draft-filters';
import { JobFailures } from './job-failures';
import { useDraftFilter, useDrafts } from './use-drafts';

const subjects = subjectsCalled('Drafts', 'revision', 'in');

export function DraftsPage(): ReactNode {
  const drafts = useDrafts();
  const { items = [], workspaces = [] } = drafts.data ?? {};
  return (
    <SubjectsContext value={subjects}>
      <Page
        title="Drafts and proposals"
        beside={<DraftFilters workspaces={workspaces} total={drafts.data?.items.length} />}
        below={<Tabs drafts={items} />}
      >
        <JobStrip
          nextStep={() => <NextStep drafts={items} />}
          below={(job) => job.failed > 0 && <JobFailures job={job} />}
        />
        <QueryState query={drafts}>{() => <Outlet />}</QueryState>
      </Page>
    </SubjectsContext>
  );
}

function Tabs({ drafts }: { drafts: readonly OpenDraft[] }): ReactNode {
  const search = useDraftFilter();
  const navigate = useNavigate();
  const inConflict = drafts.filter(({ hasConflicts }) => hasConflicts).length;
  const tabs = [
    { to: '/drafts', label: 'List', keys: 'g f', count: 0, tone: 'neutral' },
    { to: '/drafts/conflicts', label: 'Conflicts', keys: 'g m', count: inConflict, tone: 'bad' },
    { to: '/drafts/review', label: 'Review', keys: 'g c', count: drafts.length - inConflict, tone: 'warn' },
  ] as const;
  useShortcuts(
    'Go to',
    tabs.map(({ to, label, keys }) => ({ keys, label, run: () => navigate({ to, search }) })),
  );
  return (
    <nav aria-label="Drafts and proposals" className={classes.tabs}>
      {tabs.map(({ to, label, count, tone }) => (
        <Link key={to} to={to} search={search} activeOptions={{ exact: true, includeSearch: false }}>
          {label} {count > 0 && <Tag tone={tone}>{count.toLocaleString('en')}</Tag>}
        </Link>
      ))}
    </nav>
  );
}

function NextStep({ drafts }: { drafts: readonly OpenDraft[] }): ReactNode {
  const search = useDraftFilter();
  const { pathname } = useLocation();
  if (pathname !== '/drafts' || drafts.length === 0) return null;
  const [to, words] = drafts.some(({ hasConflicts }) => hasConflicts)
    ? (['/drafts/conflicts', 'Resolve conflicts'] as const)
    : (['/drafts/review', 'Review'] as const);
  return <Button renderRoot={(props) => <Link to={to} search={search} {...props} />}>{words}</Button>;
}
