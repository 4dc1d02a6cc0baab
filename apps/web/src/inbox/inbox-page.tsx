import { Button } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { NoRepositories } from '../catalog/no-repositories';
import { useRepositories } from '../catalog/use-repositories';
import { RolloutNotices } from '../rollouts/rollout-notices';
import { isUnderWay } from '../rollouts/states';
import { countOf, EmptyState, ErrorAlert, Loading, Notice, QueryState } from '../ui';
import { Page } from '../ui/page';
import { DemoNote } from './demo-note';
import { fleetTasks } from './fleet-tasks';
import classes from './inbox.module.css';
import { InboxGroups } from './inbox-groups';

const FILL_IN_EVERY_MS = 1500;

export function InboxPage(): ReactNode {
  // Each replica checks for itself, so the page asks again instead of waiting for one replica's events.
  const inbox = useQuery({
    ...apiQuery('GET /inbox', {}),
    refetchInterval: ({ state }) => (state.data?.pending ? FILL_IN_EVERY_MS : false),
  });
  const versions = useQuery(apiQuery('GET /fleet/versions', {}));
  const tasks = fleetTasks(versions.data?.items ?? []);
  const rollouts = useQuery(apiQuery('GET /rollouts', {})).data?.items.filter(isUnderWay) ?? [];
  const repositories = useRepositories();
  const failing = repositories?.filter(({ state }) => state === 'failing') ?? [];
  const isLoading = versions.isPending || (repositories?.some(({ state }) => state === 'loading') ?? true);
  const nothingWaits = isLoading ? <Loading /> : repositories?.length === 0 ? <NoRepositories /> : <AllDone />;
  return (
    <Page title="Inbox">
      <div className={classes.scroller}>
        <div className={classes.column}>
          <RolloutNotices rollouts={rollouts} />
          <DemoNote repositories={repositories ?? []} />
          {failing.length > 0 && (
            <Notice
              tone="warn"
              action={
                <Button component={Link} to="/repositories" variant="default">
                  See why
                </Button>
              }
            >
              {failing.length === 1 ? failing[0]?.name : countOf(failing.length, 'repository', 'repositories')} cannot
              be read, so this list may be out of date.
            </Notice>
          )}
          {inbox.data && inbox.data.items.length + tasks.length > 0 && (
            <FillingIn
              pending={inbox.data.pending}
              unread={repositories?.filter(({ state }) => state === 'loading').length ?? 0}
            />
          )}
          <ErrorAlert title="The fleet could not be read." error={inbox.data && versions.error} />
          <QueryState query={inbox}>
            {({ items }) =>
              items.length + tasks.length > 0 ? (
                <InboxGroups items={items} tasks={tasks} />
              ) : (
                rollouts.length === 0 && nothingWaits
              )
            }
          </QueryState>
        </div>
      </div>
    </Page>
  );
}

function FillingIn({ pending, unread }: { pending: number; unread: number }): ReactNode {
  const left = [
    unread > 0 && `${countOf(unread, 'repository', 'repositories')} to read`,
    pending > 0 && `${countOf(pending, 'revision')} to check`,
  ].filter(Boolean);
  return left.length > 0 && <Notice title="Still filling in.">{left.join(', ')}. More may need your attention.</Notice>;
}

function AllDone(): ReactNode {
  const browse = (
    <Button component={Link} to="/packages" variant="default">
      Browse packages
    </Button>
  );
  return (
    <EmptyState icon={IconChecks} title="Nothing is waiting" action={browse}>
      Proposals, conflicts, failing renders and upgrades appear here as they happen.
    </EmptyState>
  );
}
