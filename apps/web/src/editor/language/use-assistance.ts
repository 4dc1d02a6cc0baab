import { isDataPath } from '@veranda/krm';
import { useEffect, useEffectEvent } from 'react';
import type { EditorView } from '../../monaco/code-editor';
import { monaco } from '../../monaco/monaco';
import { lineStarts } from '../../ui/lines';
import type { WorkingFiles } from '../../unsaved/edits';
import type { Suggestion } from './complete';
import type { Subject } from './language.worker';
import { languageService } from './language-service';
import type { Texts } from './schema-library';

type RangeFinder = (offsets: { start: number; end: number }) => monaco.IRange;

const { CompletionItemKind, CompletionItemInsertTextRule } = monaco.languages;

/** Gives an editor completion and hover documentation for the YAML in it. */
export function useAssistance(
  view: EditorView | null,
  context: Texts,
  files?: WorkingFiles,
  revisionId?: string,
): void {
  const subjectOf = useEffectEvent(
    ({ path, model }: EditorView): Subject => ({ path, text: model.getValue(), context, revisionId }),
  );
  const paths = useEffectEvent(() =>
    [...(files?.values() ?? [])].flatMap(({ path, status }) => (status === 'deleted' ? [] : path)),
  );
  useEffect(() => {
    if (!view || !isDataPath(view.path)) return;
    const selector = { scheme: view.model.uri.scheme, language: 'yaml' };
    const providers = [
      monaco.languages.registerCompletionItemProvider(selector, {
        triggerCharacters: [' '],
        async provideCompletionItems(model, position, { triggerCharacter }) {
          const before = model.getLineContent(position.lineNumber).slice(0, position.column - 1);
          // A space opens the list after a key, but not while indenting.
          if (model !== view.model || (triggerCharacter && !before.endsWith(': '))) return undefined;
          const [subject, offset] = [subjectOf(view), model.getOffsetAt(position)];
          const suggestions = await languageService()
            .complete(subject, offset, paths())
            .catch(() => []);
          const rangeOf = rangesIn(subject.text);
          return { suggestions: suggestions.map((suggestion) => itemOf(suggestion, rangeOf)) };
        },
      }),
      monaco.languages.registerHoverProvider(selector, {
        async provideHover(model, position) {
          if (model !== view.model) return undefined;
          const subject = subjectOf(view);
          const found = await languageService()
            .describe(subject, model.getOffsetAt(position))
            .catch(() => undefined);
          return found && { range: rangesIn(subject.text)(found), contents: [{ value: found.markdown }] };
        },
      }),
    ];
    return () => {
      for (const provider of providers) provider.dispose();
    };
  }, [view]);
}

function itemOf(suggestion: Suggestion, rangeOf: RangeFinder): monaco.languages.CompletionItem {
  const { label, detail, documentation, role, required, continues, text, also } = suggestion;
  return {
    label: { label, description: required ? `required ${detail}` : detail },
    kind: role === 'key' ? CompletionItemKind.Field : CompletionItemKind.EnumMember,
    filterText: role === 'value' ? text : label,
    sortText: `${required ? 0 : 1}${label}`,
    documentation: documentation ? { value: documentation } : undefined,
    range: rangeOf(suggestion),
    insertText: text,
    insertTextRules: CompletionItemInsertTextRule.KeepWhitespace,
    additionalTextEdits: also && [{ range: rangeOf(also), text: also.text }],
    command: continues ? { id: 'editor.action.triggerSuggest', title: 'Suggest' } : undefined,
  };
}

/** In the text that was asked about. The model cannot tell, since typing went on meanwhile. */
function rangesIn(text: string): RangeFinder {
  const starts = lineStarts(text);
  const positionOf = (offset: number): monaco.IPosition => {
    const line = starts.findLastIndex((start) => start <= offset);
    return { lineNumber: line + 1, column: offset - (starts[line] ?? 0) + 1 };
  };
  return ({ start, end }) => monaco.Range.fromPositions(positionOf(start), positionOf(end));
}
