import { Select, Stack } from '@mantine/core';
import { IconArrowsDiff, IconEqual } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { useSearch } from '@tanstack/react-router';
import type { Target } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { ViewControl } from '../diffs/diff-toolbar';
import { BuiltDifference } from '../impact/built-difference';
import { EmptyState, Notice, QueryState } from '../ui';
import { Message } from '../ui/message';
import { DifferencesButton } from './differences-button';
import classes from './targets.module.css';
import type { TargetsSearch } from './targets-search';
import { keyOf } from './use-targets';

interface Props extends Pick<TargetsSearch, 'from' | 'to'> {
  readonly targets: readonly Target[];
  readonly onChange: (change: TargetsSearch) => void;
}

export function TargetComparison({ targets, onChange, ...keys }: Props): ReactNode {
  const [from, to] = [keys.from, keys.to].map((key) => targets.find((target) => keyOf(target) === key));
  const isOneRepository = targets.every(({ repository }) => repository === targets[0]?.repository);
  // The same application elsewhere is the likeliest choice.
  const isKin = ({ application }: Target): number => Number(application === from?.application);
  const data = targets
    .filter(({ revision }) => revision !== null)
    .sort((a, b) => isKin(b) - isKin(a))
    .map((target) => ({ value: keyOf(target), label: isOneRepository ? target.name : keyOf(target) }));
  return (
    <>
      <div className={classes.toolbar}>
        {(['from', 'to'] as const).map((side) => (
          <Select
            key={side}
            size="xs"
            flex={1}
            aria-label={side === 'from' ? 'Compare' : 'With'}
            placeholder={side === 'from' ? 'Compare this target' : 'With this one'}
            searchable
            limit={200}
            data={data}
            value={keys[side] ?? null}
            onChange={(key) => onChange({ [side]: key ?? undefined })}
          />
        ))}
        <ViewControl />
        {from && to && <DifferencesButton from={from} to={to} />}
      </div>
      {from && to ? (
        <Difference from={from} to={to} />
      ) : (
        <EmptyState icon={IconArrowsDiff} title="Choose two targets">
          Their built output is compared by resource and field.
        </EmptyState>
      )}
    </>
  );
}

function Difference({ from, to }: { from: Target; to: Target }): ReactNode {
  const { view } = useSearch({ strict: false });
  const query = useQuery(
    apiQuery('GET /revisions/:id/targets/diff', {
      params: { id: to.revision ?? '' },
      query: { from: from.name, to: to.name, against: from.revision ?? undefined },
    }),
  );
  return (
    <QueryState query={query}>
      {(difference) => (
        <Stack component="section" aria-label="Difference" gap="xs" className={classes.difference} tabIndex={0}>
          {difference.notes.map((note) => (
            <Notice key={note} tone="warn">
              <Message text={note} />
            </Notice>
          ))}
          {difference.files.length + difference.notes.length === 0 && (
            <EmptyState icon={IconEqual} title="Their output is the same" />
          )}
          <BuiltDifference difference={difference} view={view} />
        </Stack>
      )}
    </QueryState>
  );
}
