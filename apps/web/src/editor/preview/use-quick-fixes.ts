import { useEffect, useEffectEvent } from 'react';
import type { EditorView } from '../../monaco/code-editor';
import { monaco } from '../../monaco/monaco';
import type { Finding } from './findings';

const FIX = 'veranda.fix';
// Commands belong to the whole page, which may hold several editors.
monaco.editor.registerCommand(FIX, (_services, run: () => void) => run());

/** Offers each finding's fix in Monaco's light bulb and in the hover of its marker. */
export function useQuickFixes(
  view: EditorView | null,
  findings: readonly Finding[],
  onFix: (finding: Finding) => void,
): void {
  const apply = useEffectEvent(onFix);
  useEffect(() => {
    const fixable = findings.flatMap((finding) => (finding.fix ? { finding, title: finding.fix.title } : []));
    if (fixable.length === 0) return;
    const provider = monaco.languages.registerCodeActionProvider('*', {
      provideCodeActions: (model, { startLineNumber }) => ({
        actions: fixable
          .filter(({ finding }) => model === view?.model && finding.line === startLineNumber)
          .map(({ finding, title }) => ({
            title,
            kind: 'quickfix',
            command: { id: FIX, title, arguments: [() => apply(finding)] },
          })),
        dispose: () => undefined,
      }),
    });
    return () => provider.dispose();
  }, [view, findings]);
}
