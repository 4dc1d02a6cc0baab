import { type ComponentProps, type ReactNode, useState } from 'react';
import { ActionButton } from '../ui';
import { useWaiverDenial } from './use-waiver-denial';
import { WaiveDialog } from './waive-dialog';

interface Props extends Omit<ComponentProps<typeof WaiveDialog>, 'onClose'> {
  readonly label: string;
}

export function WaiveButton({ label, ...dialog }: Props): ReactNode {
  const [waiving, setWaiving] = useState(false);
  const denied = useWaiverDenial('revision');
  return (
    <>
      <ActionButton variant="default" disabledReason={denied} onClick={() => setWaiving(true)}>
        {label}
      </ActionButton>
      {waiving && <WaiveDialog {...dialog} onClose={() => setWaiving(false)} />}
    </>
  );
}
