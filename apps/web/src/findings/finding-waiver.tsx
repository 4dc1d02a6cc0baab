import type { Finding } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../api/queries';
import { ActionButton, notifyError } from '../ui';
import { useWaiverDenial } from './use-waiver-denial';
import { WaiveDialog } from './waive-dialog';

/** Waives one finding, or withdraws its waiver. */
export function FindingWaiver({ revisionId, finding }: { revisionId: string; finding: Finding }): ReactNode {
  const { severity, waiverName, waiverId } = finding;
  // The list may be read again while the dialog is open, and must not put another finding under it.
  const [waiving, setWaiving] = useState<string>();
  const withdraw = useApiMutation('DELETE /waivers/:id');
  const button = { size: 'compact-xs', fz: 'xs', variant: 'default', disabledReason: useWaiverDenial('revision') };
  const words = wordsFor(finding);
  return (
    <>
      {waiverId && (
        <ActionButton
          {...button}
          loading={withdraw.isPending}
          onClick={() => withdraw.mutate({ params: { id: waiverId } }, { onError: notifyError })}
        >
          Withdraw
        </ActionButton>
      )}
      {waiverName && severity === 'error' && (
        <ActionButton {...button} onClick={() => setWaiving(waiverName)}>
          Waive
        </ActionButton>
      )}
      {waiving && (
        <WaiveDialog
          revisionId={revisionId}
          name={waiving}
          title="Waive this error"
          everywhere={words.everywhere}
          onClose={() => setWaiving(undefined)}
        >
          {words.effect}
        </WaiveDialog>
      )}
    </>
  );
}

function wordsFor({ policy, file }: Finding): { effect: string; everywhere: string } {
  if (policy)
    return {
      effect: `The policy ${policy} goes on judging all else, and this field too if its value changes. A cluster that has the policy still refuses it.`,
      everywhere: 'The same error in a file and resource of these names, in every package',
    };
  if (/(^|\/)Kptfile$/.test(file))
    return {
      effect: 'Do this only if you have checked the package another way. It holds until the package changes again.',
      everywhere: 'Any pull request that gives the package this content',
    };
  return {
    effect: 'Do this only if your clusters accept the resource as it is, as a newer Kubernetes may.',
    everywhere: 'The same error in a resource of this name, in every package',
  };
}
