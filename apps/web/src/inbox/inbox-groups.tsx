import { Title } from '@mantine/core';
import { IconChevronRight, IconTopologyStar3 } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { InboxItem, RevisionLink } from '@veranda/api';
import type { ReactNode } from 'react';
import { useLackOf } from '../account/use-session';
import { useDenied } from '../catalog/use-repositories';
import { revisionTitle, Tag, TimeAgo } from '../ui';
import { revisionLabel } from '../ui/names';
import { ShowMore } from '../ui/show-more';
import { useRowKeys } from '../ui/table/row-keys';
import type { FleetTask } from './fleet-tasks';
import classes from './inbox.module.css';
import { type Kind, kinds } from './kinds';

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
        />
        <TimeAgo at={revision.updatedAt} />
        <Verb>{verb}</Verb>
      </Link>
    </li>
  );
}

function FleetItem({ task: { upstream, summary, verb, to, search } }: { task: FleetTask }): ReactNode {
  const denied = useLackOf('author', 'some repository');
  return (
    <li>
      <Link to={to} search={search} className={classes.item} data-row-link>
        <Subject revision={upstream} summary={summary} />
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

function Subject({
  revision,
  title,
  summary,
}: {
  revision: RevisionLink;
  title?: string | undefined;
  summary: string;
}): ReactNode {
  return (
    <div>
      <div>
        {revision.repository} /{' '}
        <strong>{revision.package === '.' ? revisionLabel(revision) : revisionTitle(revision)}</strong>
        {title && ` ${title}`}
      </div>
      <div title={summary}>{summary}</div>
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
