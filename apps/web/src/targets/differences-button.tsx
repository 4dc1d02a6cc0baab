import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Target } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../api/queries';
import { ChangeChoices, keyOfChange, toggled } from '../bulk-edit/change-choices';
import { useEditDenial } from '../bulk-edit/edit-button';
import { PreviewDialog } from '../bulk-edit/preview-dialog';
import { placeOf } from '../bulk-edit/subjects';
import { ActionButton, QueryState, useShortcuts } from '../ui';
import { subjectOf } from './use-targets';

interface Ends {
  readonly from: Target;
  readonly to: Target;
}

/** Gives the second target of a comparison some of what the first deploys. */
export function DifferencesButton(ends: Ends): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const denial = useEditDenial([subjectOf(ends.to)]);
  useShortcuts('Lists', [{ keys: 'm', label: 'Promote differences', enabled: !denial, run: () => setOpen(true) }]);
  return (
    <>
      <ActionButton variant="default" flex="none" disabledReason={denial} onClick={() => setOpen(true)}>
        Promote differences…
      </ActionButton>
      {isOpen && <DifferencesDialog {...ends} onClose={() => setOpen(false)} />}
    </>
  );
}

function DifferencesDialog({ from, to, onClose }: Ends & { onClose: () => void }): ReactNode {
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  // As it would change the destination.
  const query = useQuery(
    apiQuery('GET /revisions/:id/targets/diff', {
      params: { id: from.revision ?? '' },
      query: { from: to.name, to: from.name, against: to.revision ?? undefined },
    }),
  );
  const changes =
    query.data?.changes.filter(({ field, secret, change }) => field !== '' && !secret && change !== 'reordered') ?? [];
  const only = changes
    .filter((it) => ticked.has(keyOfChange(it)))
    .map(({ file, resource, field }) => ({ file, resource, field }));
  return (
    <PreviewDialog
      title={`Promote from ${from.name} into ${to.name}`}
      subjects={[subjectOf(to)]}
      edit={only.length > 0 ? { promote: { from: placeOf(subjectOf(from)), only } } : 'Tick a difference first.'}
      workspace="promote"
      onClose={onClose}
    >
      <QueryState query={query}>
        {() => (
          <>
            <Text c="dimmed">
              {changes.length > 0 ? `Tick what ${to.name} is to get.` : 'They differ in no field that can be promoted.'}{' '}
              Secrets and whole resources are not offered.
            </Text>
            <ChangeChoices
              changes={changes}
              isTicked={(it) => ticked.has(keyOfChange(it))}
              onToggle={(it) => setTicked(toggled(ticked, it))}
            />
          </>
        )}
      </QueryState>
    </PreviewDialog>
  );
}
