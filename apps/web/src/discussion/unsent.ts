import { useSessionStorage } from '@mantine/hooks';
import { flushSync } from 'react-dom';
import { type Anchor, anchorKey } from './anchors';

export interface Unsent {
  /** The id of the field in which it is written. */
  readonly fieldId: string;
  /** Undefined while no comment is being written. */
  readonly text: string | undefined;
  readonly write: (text: string) => void;
  readonly begin: () => void;
  readonly drop: () => void;
}

/** A comment being written. It outlives its field, which a long diff unmounts on scrolling, and a reload. */
export function useUnsent(revisionId: string, on: Anchor): Unsent {
  const fieldId = encodeURIComponent(`veranda-comment ${revisionId} ${anchorKey(on)}`);
  const [text, write, drop] = useSessionStorage({ key: fieldId, getInitialValueInEffect: false });
  const begin = (): void => {
    flushSync(() => write(text ?? ''));
    document.getElementById(fieldId)?.focus();
  };
  return { fieldId, text, write, begin, drop };
}
