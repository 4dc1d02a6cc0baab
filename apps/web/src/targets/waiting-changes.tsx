import { Anchor } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { type Backlog, type Place, type Subject, subjectName, type Target } from '@veranda/api';
import { groupBy } from '@veranda/krm';
import { createContext, type ReactNode, Suspense, useContext, useMemo, useState } from 'react';
import { apiQuery } from '../api/queries';
import { PromoteDialog, useEditDenial } from '../bulk-edit/edit-button';
import { countOf } from '../ui';
import { shortName } from './target-link';
import classes from './targets.module.css';
import { subjectOf } from './use-targets';

interface Waiting {
  /** By the name of their destination. */
  readonly backlogs: ReadonlyMap<string, readonly Backlog[]>;
  promote(from: Place, to: Subject): void;
}

const WaitingContext = createContext<Waiting | undefined>(undefined);
const POLL_MILLISECONDS = 1500;

/** Tells the cells of a grid what waits to be promoted into them. The dialog is here, since a cell's link may go meanwhile. */
export function Backlogs({ repository, children }: { repository: string | undefined; children: ReactNode }): ReactNode {
  const { data } = useQuery({
    ...apiQuery('GET /promotions', { query: { repository } }),
    refetchInterval: ({ state }) =>
      Boolean(state.data?.items.some(({ changes }) => changes === null)) && POLL_MILLISECONDS,
  });
  const [asked, ask] = useState<{ from: Place; to: Subject }>();
  const waiting = useMemo(
    (): Waiting => ({
      backlogs: groupBy(data?.items.filter(({ changes }) => changes) ?? [], ({ to }) => subjectName(to)),
      promote: (from, to) => ask({ from, to }),
    }),
    [data],
  );
  return (
    <WaitingContext value={waiting}>
      {children}
      <Suspense>
        {asked && <PromoteDialog from={asked.from} subjects={[asked.to]} onClose={() => ask(undefined)} />}
      </Suspense>
    </WaitingContext>
  );
}

export function WaitingChanges({ target }: { target: Target }): ReactNode {
  const waiting = useContext(WaitingContext);
  const to = subjectOf(target);
  const denial = useEditDenial([to]);
  const whole = target.kind === 'kpt' ? waiting?.backlogs.get(subjectName({ ...to, target: undefined })) : undefined;
  return (waiting?.backlogs.get(subjectName(to)) ?? whole)?.map(({ from, changes, draft }) => {
    const source = from.repository === to.repository ? shortName(from.target ?? from.package) : subjectName(from);
    const words = `${countOf(changes ?? 0, 'change')} from ${source}`;
    return (
      <div key={subjectName(from)} className={classes.waiting}>
        {draft ? (
          <Anchor
            inherit
            underline="always"
            renderRoot={(props) => <Link to="/revisions/$id" params={{ id: draft }} {...props} />}
          >
            {words}, drafted
          </Anchor>
        ) : denial ? (
          `${words}, to be promoted`
        ) : (
          <Anchor component="button" inherit underline="always" ta="left" onClick={() => waiting?.promote(from, to)}>
            Promote {words}
          </Anchor>
        )}
      </div>
    );
  });
}
