import { useInterval } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { Rollout } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../api/queries';
import { countOf, Notice, QueryState, Tag, TimeAgo } from '../ui';
import { Facts, MissingPage, Page } from '../ui/page';
import { secondsInWords } from '../ui/words';
import { RolloutActions } from './rollout-actions';
import classes from './rollouts.module.css';
import { SiteList } from './site-list';
import { StageColumn } from './stage-column';
import { isUnderWay, lookOf } from './states';

const route = getRouteApi('/rollouts/$id');
/** No event tells of simulated health. */
const SIMULATED_EVERY_MS = 1000;

export function RolloutPage(): ReactNode {
  const { id } = route.useParams();
  const query = useQuery({
    ...apiQuery('GET /rollouts/:id', { params: { id } }),
    refetchInterval: ({ state: { data } }) => Boolean(data?.isSimulated) && SIMULATED_EVERY_MS,
  });
  if (query.error?.document.code === 'no-such-rollout')
    return <MissingPage title="No such rollout">{query.error.message}</MissingPage>;
  return <QueryState query={query}>{(rollout) => <Shown rollout={rollout} />}</QueryState>;
}

function Shown({ rollout }: { rollout: Rollout }): ReactNode {
  const { title, by, createdAt, stages, summary, soakEndsAt, deadlineAt, problem, message, events } = rollout;
  const { words, tone } = lookOf(rollout);
  const facts = (
    <Facts>
      <span>
        {countOf(
          stages.reduce((sum, { total }) => sum + total, 0),
          'site',
        )}
      </span>
      <span>
        Begun <TimeAgo at={createdAt} />, in the name of {by.name}
      </span>
      {isUnderWay(rollout) && <span>{rollout.rollBackOnFailure ? 'Rolls back by itself' : 'Stops'} on a failure</span>}
    </Facts>
  );
  return (
    <Page
      title={title}
      trail={<Link to="/rollouts">Rollouts</Link>}
      beside={<Tag tone={tone}>{words}</Tag>}
      actions={<RolloutActions rollout={rollout} />}
      below={facts}
    >
      <div className={classes.page}>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <p className={classes.summary} data-tone={tone}>
          <span role="status">{summary}</span>
          {soakEndsAt && <TimeLeft until={soakEndsAt} of="of the soak left" />}
          {deadlineAt && <TimeLeft until={deadlineAt} of="to the deadline" />}
        </p>
        <ol className={classes.stages} aria-label="Stages">
          {stages.map((stage) => (
            <StageColumn key={stage.name} stage={stage} />
          ))}
        </ol>
        {rollout.isSimulated && (
          <Notice title="Health is simulated.">
            No cluster runs the demo, so Veranda makes up how the demo's sites fare.
          </Notice>
        )}
        <SiteList rollout={rollout} />
        <section aria-label="History">
          <h2>History</h2>
          {message && <p className={classes.note}>{message}</p>}
          <ol className={classes.events} reversed>
            {events.toReversed().map((event, at) => (
              <li key={events.length - at}>
                {event.text}{' '}
                <small>
                  {event.by && `${event.by.name}, `}
                  <TimeAgo at={event.at} />
                </small>
              </li>
            ))}
          </ol>
        </section>
      </div>
    </Page>
  );
}

function TimeLeft({ until, of }: { until: string; of: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), 1000, { autoInvoke: true });
  return (
    <span role="timer">
      <strong>{secondsInWords(Math.max(Math.ceil((Date.parse(until) - now) / 1000), 0))}</strong> {of}
    </span>
  );
}
