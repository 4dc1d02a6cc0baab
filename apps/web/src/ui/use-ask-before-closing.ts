import { useEffect } from 'react';

/** Makes the browser ask before the tab is closed or reloaded. */
export function useAskBeforeClosing(hasTypedText: boolean): void {
  useEffect(() => {
    if (!hasTypedText) return;
    const ask = (event: BeforeUnloadEvent): void => event.preventDefault();
    window.addEventListener('beforeunload', ask);
    return () => window.removeEventListener('beforeunload', ask);
  }, [hasTypedText]);
}
