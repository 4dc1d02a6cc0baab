import type { Finding } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../api/queries';
import { ActionButton, notifyError } from '../ui';
import { useWaiverDenial } from './use-waiver-denial';
import { WaiveDialog } from './waive-dialog';

/** Waives one finding, or withdraws its waiver. */
export function FindingWaiver({ revisionId, finding }: { revisionId: string; finding: Finding }): ReactNode {
  const { severity, policy, waiverName, waiverId } = finding;
  // The list may be read again while the dialog is open, and must not put another finding under it.
  const [waiving, setWaiving] = useState<string>();
  const withdraw = useApiMutation('DELETE /waivers/:id');
  const button = { size: 'compact-xs', fz: 'xs', variant: 'default', disabledReason: useWaiverDenial('revision') };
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
          everywhere={`The same error in a ${policy ? 'file and resource of these names' : 'resource of this name'}, in every package`}
          onClose={() => setWaiving(undefined)}
        >
          {policy
            ? `The policy ${policy} goes on judging all else, and this field too if its value changes. A cluster that has the policy still refuses it.`
            : 'Do this only if your clusters accept the resource as it is, as a newer Kubernetes may.'}
        </WaiveDialog>
      )}
    </>
  );
}
