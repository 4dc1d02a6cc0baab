import { Button } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { ChangeGroup } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import { countOf, EmptyState, QueryState, revisionTitle, Tag } from '../../ui';
import { StepButton } from '../actions/step-button';
import classes from '../fleet.module.css';
import { SideList } from '../side-list';
import { siteNames, UnreadableSites } from '../site-names';
import { useFleet, useFleetFilter, useRollBackCount } from '../use-fleet';
import { GroupReview, withLifecycle } from './group-review';

const route = getRouteApi('/fleet/review');

export function ReviewTab(): ReactNode {
  const groups = useQuery({ ...apiQuery('GET /fleet/changes', { query: useFleetFilter() }), gcTime: 0 });
  return (
    <QueryState query={groups}>
      {({ items: [first, ...others], unreadable }) => (
        <>
          <UnreadableSites sites={unreadable} />
          {first ? <Groups groups={[first, ...others]} /> : <NothingToReview />}
        </>
      )}
    </QueryState>
  );
}

function Groups({ groups }: { groups: readonly [ChangeGroup, ...ChangeGroup[]] }): ReactNode {
  const { group: named } = route.useSearch();
  const navigate = route.useNavigate();
  const selected = groups.find(({ id }) => id === named) ?? groups[0];
  const sites = groups.flatMap((group) => group.sites);
  const drafts = groups.flatMap((group) => (group.renders ? withLifecycle(group, 'Draft') : []));
  return (
    <>
      <div className={classes.bar}>
        <h2>{countOf(groups.length, 'distinct change')}</h2>
        <span className={classes.grow}>at {countOf(sites.length, 'site')}, the rarest first</span>
        <StepButton step="propose" members={drafts} label="Propose all" keys="alt+p" isPrimary />
      </div>
      <div className={classes.split}>
        <SideList
          label="Distinct changes"
          noun="group"
          keys={['[', ']']}
          items={groups}
          selected={selected}
          keyOf={({ id }) => id}
          onSelect={({ id }) => navigate({ search: (old) => ({ ...old, group: id }), replace: true })}
        >
          {(group) => <GroupRow group={group} />}
        </SideList>
        <GroupReview key={selected.id} group={selected} usual={groups.find(({ id }) => id === selected.usual)} />
      </div>
    </>
  );
}

function GroupRow({ group }: { group: ChangeGroup }): ReactNode {
  const { sites, sample, changes, renders, extra, missing } = group;
  const upstream = sample.upstream?.current;
  const proposed = withLifecycle(group, 'Proposed').length;
  const isRollBack = useRollBackCount(sites) === sites.length;
  const departures = [extra.length > 0 && `${extra.length} more`, missing.length > 0 && `${missing.length} fewer`];
  return (
    <>
      <span className={classes.line}>
        <strong>{sites.length === 1 ? siteNames([sample], upstream?.package) : countOf(sites.length, 'site')}</strong>
        {!renders && <Tag tone="bad">Does not render</Tag>}
        {proposed < sites.length && renders && <Tag tone="upstream">Draft</Tag>}
        {proposed > 0 && <Tag tone="warn">{proposed < sites.length && `${proposed} `}Proposed</Tag>}
      </span>
      <small>
        {isRollBack && (upstream ? 'Roll back to ' : 'Roll back: ')}
        {upstream && `${revisionTitle(upstream)}: `}
        {countOf(changes, 'change')}
      </small>
      {departures.some(Boolean) && <small>{departures.filter(Boolean).join(' and ')} than usual</small>}
    </>
  );
}

function NothingToReview(): ReactNode {
  const search = useFleetFilter();
  const hasConflicts = useFleet().data?.items.some(({ conflicts }) => conflicts > 0);
  const toConflicts = hasConflicts && (
    <Button renderRoot={(props) => <Link to="/fleet/conflicts" search={search} {...props} />}>Resolve conflicts</Button>
  );
  return (
    <EmptyState icon={IconChecks} title="Nothing to review" action={toConflicts}>
      Drafts and proposals without conflicts appear here. Sites that make the same change are reviewed once.
    </EmptyState>
  );
}
