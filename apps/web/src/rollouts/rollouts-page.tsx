import { Button } from '@mantine/core';
import { IconStairsUp } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { RolloutSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { countOf, EmptyState, QueryState, Tag, TimeAgo } from '../ui';
import { Page } from '../ui/page';
import classes from './rollouts.module.css';
import { lookOf, stageLooks } from './states';

export function RolloutsPage(): ReactNode {
  const query = useQuery(apiQuery('GET /rollouts', {}));
  const proposals = (
    <Button
      variant="default"
      renderRoot={(props) => <Link to="/drafts" search={{ lifecycle: 'Proposed' }} {...props} />}
    >
      See the proposals
    </Button>
  );
  return (
    <Page title="Rollouts">
      <QueryState query={query}>
        {({ items }) =>
          items.length > 0 ? (
            <ul className={classes.list} aria-label="Rollouts">
              {items.map((rollout) => (
                <Row key={rollout.id} rollout={rollout} />
              ))}
            </ul>
          ) : (
            <EmptyState icon={IconStairsUp} title="No rollouts yet" action={proposals}>
              Select proposals and approve them in stages. Each stage is published only once the one before is healthy,
              or someone says so.
            </EmptyState>
          )
        }
      </QueryState>
    </Page>
  );
}

function Row({ rollout }: { rollout: RolloutSummary }): ReactNode {
  const { id, title, by, createdAt, summary, stages } = rollout;
  const { words, tone } = lookOf(rollout);
  return (
    <li>
      <div>
        <Link to="/rollouts/$id" params={{ id }}>
          {title}
        </Link>{' '}
        <Tag tone={tone}>{words}</Tag>
        <p>{summary}</p>
      </div>
      <ol aria-label="Stages">
        {stages.map(({ name, state, total }) => (
          <li
            key={name}
            data-tone={stageLooks[state].tone}
            title={`${stageLooks[state].words}, ${countOf(total, 'site')}`}
          >
            {name}
          </li>
        ))}
      </ol>
      <small>
        {by.name}, <TimeAgo at={createdAt} />
      </small>
    </li>
  );
}
