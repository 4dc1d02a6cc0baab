import { Title } from '@mantine/core';
import { IconChevronRight, IconTopologyStar3 } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { InboxItem, RevisionLink } from '@veranda/api';
import type { ReactNode } from 'react';
import { useLackOf } from '../account/use-session';
import { isUnpublished } from '../catalog/actions';
import { useDenied, useRepositories, useRepository } from '../catalog/use-repositories';
import { revisionTitle, Tag, TimeAgo } from '../ui';
import { Message } from '../ui/message';
import { revisionLabel } from '../ui/names';
import { ShowMore } from '../ui/show-more';
import { useRowKeys } from '../ui/table/row-keys';
import type { FleetTask } from './fleet-tasks';
import classes from './inbox.module.css';
import { type Kind, kinds } from './kinds';
import type { Compared } from './use-change-summary';
import { WhatChanged } from './what-changed';

const fleet = { title: 'Across the fleet', icon: IconTopologyStar3, tone: 'upstream' } as const;
const unhurried: readonly InboxItem['kind'][] = ['draft', 'unchecked', 'untagged'];

export function InboxGroups({ items, tasks }: { items: readonly InboxItem[]; tasks: readonly FleetTask[] }): ReactNode {
  useRowKeys();
  const groupOf = (name: InboxItem['kind']): ReactNode => (
    <Group key={name} heading={kinds[name]} items={items.filter(({ kind }) => kind === name)}>
      {(item) => <RevisionItem key={item.revision.id} item={item} />}
    </Group>
  );
  const urgent = (Object.keys(kinds) as InboxItem['kind'][]).filter((name) => !unhurried.includes(name));
  return (
    <>
      {urgent.map(groupOf)}
      <Group heading={fleet} items={tasks}>
        {(task) => <FleetItem key={`${task.upstream.id} ${task.summary}`} task={task} />}
      </Group>
      {unhurried.map(groupOf)}
    </>
  );
}

interface GroupProps<Item> {
  readonly heading: Pick<Kind, 'title' | 'icon' | 'tone' | 'together'>;
  readonly items: readonly Item[];
  readonly children: (item: Item) => ReactNode;
}

function Group<Item>({ heading, items, children }: GroupProps<Item>): ReactNode {
  const { together } = heading;
  if (items.length === 0) return null;
  return (
    <section aria-label={heading.title} className={classes.group}>
      <header data-tone={heading.tone}>
        <heading.icon size={16} aria-hidden />
        <Title order={2}>{heading.title}</Title>
        <Tag>{items.length}</Tag>
        {together && items.length > 1 && (
          <Link to={together.to} search={together.search} className={classes.together}>
            {together.label}
          </Link>
        )}
      </header>
      <ShowMore items={items} first={8}>
        {(shown) => <ul>{shown.map(children)}</ul>}
      </ShowMore>
    </section>
  );
}

function RevisionItem({ item: { kind, revision, summary, overlay } }: { item: InboxItem }): ReactNode {
  const { tab, needs } = kinds[kind];
  const denied = useDenied(revision.repository);
  const upstreamDenied = useDenied(revision.upstream?.current?.repository);
  const isRefused = (needs && denied[needs]) || (kinds[kind].action === 'upgrade' && upstreamDenied.read);
  const { action, verb } = isRefused ? { action: undefined, verb: 'View' } : kinds[kind];
  const search = { action, overlay, against: kind === 'untagged' ? revision.untagged?.release.id : undefined };
  return (
    <li>
      <Link to={`/revisions/$id/${tab}`} params={revision} search={search} className={classes.item} data-row-link>
        <Subject
          revision={revision}
          title={revision.pullRequest?.foreign?.title}
          summary={[summary, standingOf(revision)].filter(Boolean).join(' · ')}
          compared={kind === 'upgrade' && upstreamDenied.read ? undefined : comparedFor(kind, revision)}
        />
        <TimeAgo at={revision.updatedAt} />
        <Verb>{verb}</Verb>
      </Link>
    </li>
  );
}

/** The two sides of the change that a row is about, if it is about one. */
function comparedFor(kind: InboxItem['kind'], revision: InboxItem['revision']): Compared | undefined {
  const { id, version, upstream, untagged } = revision;
  if (kind === 'untagged') return { id, version, against: untagged?.release.id };
  if (kind === 'upgrade') {
    const { newer, current } = upstream ?? {};
    return newer && current && newer.id !== current.id ? { id: newer.id, against: current.id } : undefined;
  }
  // The rows that wait for their check are about to move.
  return isUnpublished(revision) && kind !== 'unchecked' ? { id, version } : undefined;
}

function FleetItem({ task: { upstream, summary, verb, to, search, isOffer } }: { task: FleetTask }): ReactNode {
  const denied = useLackOf('author', 'some repository');
  const mayRead = !useDenied(upstream.repository).read;
  return (
    <li>
      <Link to={to} search={search} className={classes.item} data-row-link>
        <Subject
          revision={upstream}
          summary={summary}
          compared={isOffer && mayRead ? { id: upstream.id } : undefined}
        />
        <Verb>{denied ? 'View' : verb}</Verb>
      </Link>
    </li>
  );
}

function standingOf({ pullRequest }: InboxItem['revision']): string | undefined {
  if (pullRequest?.state !== 'open') return undefined;
  const { foreign, problem, approvedBy, waitsFor } = pullRequest;
  if (foreign) return `by ${foreign.author}`;
  return problem ?? (approvedBy ? `Approved, and waits for ${waitsFor.join(', ') || 'the git host'}` : undefined);
}

interface SubjectProps {
  readonly revision: RevisionLink;
  readonly title?: string | undefined;
  readonly summary: string;
  readonly compared: Compared | undefined;
}

function Subject({ revision, title, summary, compared }: SubjectProps): ReactNode {
  const isDemo = useRepository(revision.repository)?.demo;
  const isAmongOwn = useRepositories()?.some(({ demo }) => !demo);
  return (
    <div className={classes.subject}>
      <div>
        {revision.repository} /{' '}
        <strong>{revision.package === '.' ? revisionLabel(revision) : revisionTitle(revision)}</strong>
        {title && ` ${title}`}
        {isDemo && isAmongOwn && (
          <>
            {' '}
            <Tag tone="accent">Demo</Tag>
          </>
        )}
      </div>
      <div className={classes.summary} title={summary}>
        <Message text={summary} />
      </div>
      {compared && <WhatChanged {...compared} />}
    </div>
  );
}

function Verb({ children }: { children: string }): ReactNode {
  return (
    <span className={classes.verb}>
      {children}
      <IconChevronRight size={14} aria-hidden />
    </span>
  );
}
