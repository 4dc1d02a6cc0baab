import { useEffect, useState } from 'react';
import type { EditorView } from './code-editor';

export function useCursorLine(view: EditorView | null): number | undefined {
  const [line, setLine] = useState<number>();
  useEffect(() => {
    const read = (): void => setLine(view?.editor.getPosition()?.lineNumber);
    const listener = view?.editor.onDidChangeCursorPosition(read);
    read();
    return () => listener?.dispose();
  }, [view]);
  return line;
}
