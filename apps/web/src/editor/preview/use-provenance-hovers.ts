import { useEffect, useEffectEvent, useMemo } from 'react';
import type { EditorView } from '../../monaco/code-editor';
import { textRange, useDecorations } from '../../monaco/marks';
import { monaco } from '../../monaco/monaco';
import classes from '../editor.module.css';
import type { Place } from './locate';
import type { SetField } from './provenance';

const OPEN = 'veranda.open';

/** Marks the fields that the pipeline sets, and says on hover which function does and from what. */
export function useProvenanceHovers(
  view: EditorView | null,
  fields: readonly SetField[],
  onOpen: (place: Place) => void,
): void {
  const open = useEffectEvent(onOpen);
  useEffect(() => {
    const command = monaco.editor.registerCommand(OPEN, (_services, file, line) => open({ file, line }));
    return () => command.dispose();
  }, []);
  const decorations = useMemo(() => {
    if (!view || view.model.isDisposed()) return [];
    return fields.map((field) => ({
      range: textRange(view.model, field.line).plusRange(textRange(view.model, field.endLine)),
      options: {
        linesDecorationsClassName: classes.setByPipeline,
        hoverMessage: { value: explanationOf(field), isTrusted: { enabledCommands: [OPEN] } },
      },
    }));
  }, [view, fields]);
  useDecorations(view, decorations);
}

function explanationOf({ field, function: name, package: folder, step, sources }: SetField): string {
  const owner = folder === '' ? 'this package' : `the subpackage ${literal(folder)}`;
  const from = sources.map(
    ({ name, value, place }) =>
      `From **${literal(name)}** = ${literal(value.slice(0, 200))}${place ? ` in ${link(`${place.file}:${place.line}`, place)}` : ''}`,
  );
  return [`${field ? 'Set' : 'Generated'} by ${link(name, step)} in ${owner}`, ...from].join('\n\n');
}

function link(text: string, { file, line }: Place): string {
  const args = encodeURIComponent(JSON.stringify([file, line]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  return `[${literal(text)}](command:${OPEN}?${args} "Open")`;
}

/** Hovers are Markdown, in which a backslash makes any punctuation plain. */
function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[!-/:-@[-`{-~]/g, '\\$&');
}
