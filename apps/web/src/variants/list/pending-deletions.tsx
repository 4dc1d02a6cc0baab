import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import { countOf, Notice } from '../../ui';
import { addressOf } from '../links';

const RETRY_MS = 15_000;

/** Deletions that were confirmed and then failed. Their variants are gone, so no row can show them. */
export function PendingDeletions(): ReactNode {
  const { data } = useQuery({
    ...apiQuery('GET /deletions', {}),
    refetchInterval: ({ state }) => (state.data?.items.length ? RETRY_MS : false),
  });
  const failed = data?.items.filter(({ error }) => error) ?? [];
  if (failed.length === 0) return null;
  return (
    <Notice banner tone="warn" title={`${countOf(failed.length, 'package')} could not be deleted yet.`}>
      Veranda keeps trying.
      <ul>
        {failed.map((deletion) => (
          <li key={addressOf(deletion)}>
            {addressOf(deletion)}: {deletion.error}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
