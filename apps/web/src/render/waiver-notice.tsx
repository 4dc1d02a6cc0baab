import type { Waiver } from '@veranda/api';
import type { ReactNode } from 'react';
import { useApiMutation } from '../api/queries';
import { ActionButton, Notice, notifyError, TimeAgo } from '../ui';
import { functionName } from './step-words';
import { useWaiverDenial } from './use-waiver-denial';

export function WaiverNotice({ waiver }: { waiver: Waiver }): ReactNode {
  const withdraw = useApiMutation('DELETE /waivers/:id');
  const denied = useWaiverDenial(waiver.scope);
  const where = waiver.scope === 'image' ? 'in every package' : 'for this revision';
  const action = (
    <ActionButton
      variant="default"
      disabledReason={denied}
      loading={withdraw.isPending}
      onClick={() => withdraw.mutate({ params: { id: waiver.id } }, { onError: notifyError })}
    >
      Withdraw
    </ActionButton>
  );
  return (
    <Notice tone="warn" title={`${functionName(waiver.function)} is waived ${where}.`} action={action}>
      {waiver.by.name}, <TimeAgo at={waiver.at} />: {waiver.reason}
    </Notice>
  );
}
