import type { UseQueryResult } from '@tanstack/react-query';
import { useNavigate, useSearch } from '@tanstack/react-router';
import type { AnswerOf, ChangeGroup } from '@veranda/api';
import type { ReactNode } from 'react';
import { countOf, QueryState, revisionTitle, Tag } from '../../ui';
import classes from '../bulk.module.css';
import { SideList } from '../side-list';
import { siteNames, UnreadableSites } from '../site-names';
import { StagesButton } from '../stages/stages-button';
import { StepButton } from '../step-button';
import { useSubjects } from '../subjects';
import { GroupReview, withLifecycle } from './group-review';

interface Props {
  readonly query: UseQueryResult<AnswerOf<'GET /fleet/changes'>>;
  readonly empty: ReactNode;
}

export function ChangeGroups({ query, empty }: Props): ReactNode {
  return (
    <QueryState query={query}>
      {({ items: [first, ...others], unreadable }) => (
        <>
          <UnreadableSites sites={unreadable} />
          {first ? <Groups groups={[first, ...others]} /> : empty}
        </>
      )}
    </QueryState>
  );
}

function Groups({ groups }: { groups: readonly [ChangeGroup, ...ChangeGroup[]] }): ReactNode {
  const { group: named } = useSearch({ strict: false });
  const navigate = useNavigate();
  const subjects = useSubjects();
  const selected = groups.find(({ id }) => id === named) ?? groups[0];
  const sites = groups.flatMap((group) => group.sites);
  const drafts = groups.flatMap((group) => (group.renders ? withLifecycle(group, 'Draft') : []));
  return (
    <>
      <div className={classes.bar}>
        <h2>{countOf(groups.length, 'distinct change')}</h2>
        <span className={classes.grow}>{subjects.at(sites.length)}, the rarest first</span>
        <StepButton step="propose" members={drafts} label="Propose all" keys="alt+p" isPrimary />
        <StagesButton members={groups.flatMap((group) => withLifecycle(group, 'Proposed'))} />
      </div>
      <div className={classes.split}>
        <SideList
          label="Distinct changes"
          noun="group"
          keys={['[', ']']}
          items={groups}
          selected={selected}
          keyOf={({ id }) => id}
          onSelect={({ id }) => navigate({ to: '.', search: (old) => ({ ...old, group: id }), replace: true })}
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
  const isRollBack = sites.every((site) => site.isRollBack);
  const subjects = useSubjects();
  const workspaces = new Set(sites.flatMap(({ variant, revision }) => (variant ? [] : [revision.workspace])));
  const departures = [extra.length > 0 && `${extra.length} more`, missing.length > 0 && `${missing.length} fewer`];
  return (
    <>
      <span className={classes.line}>
        <strong>{sites.length === 1 ? siteNames([sample], upstream?.package) : subjects.count(sites.length)}</strong>
        {!renders && <Tag tone="bad">Does not render</Tag>}
        {proposed < sites.length && renders && <Tag tone="upstream">Draft</Tag>}
        {proposed > 0 && <Tag tone="warn">{proposed < sites.length && `${proposed} `}Proposed</Tag>}
      </span>
      <small>
        {isRollBack && (upstream ? 'Roll back to ' : 'Roll back: ')}
        {upstream && `${revisionTitle(upstream)}: `}
        {!upstream && workspaces.size === 1 && `${sample.workspace}: `}
        {countOf(changes, 'change')}
      </small>
      {departures.some(Boolean) && <small>{departures.filter(Boolean).join(' and ')} than usual</small>}
    </>
  );
}
