import { useEffect, useState } from 'react';

/** For a dialog that is unmounted to close it: Mantine gives the focus back only from one that stays mounted. */
export function useReturnFocus(): void {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
}
