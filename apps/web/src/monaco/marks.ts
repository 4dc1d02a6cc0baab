import type { Problem } from '@veranda/api';
import { useEffect } from 'react';
import type { EditorView } from './code-editor';
import { monaco } from './monaco';

/** Whole lines, from 1 and inclusive. */
export function linesRange(line: number, endLine = line): monaco.Range {
  return new monaco.Range(line, 1, endLine, 1);
}

/** The written part of a line, from a column or else from its indentation. */
export function textRange(model: monaco.editor.ITextModel, line: number, column?: number): monaco.Range {
  const { lineNumber } = model.validatePosition({ lineNumber: line, column: 1 });
  const start = column ?? (model.getLineFirstNonWhitespaceColumn(lineNumber) || 1);
  return new monaco.Range(lineNumber, start, lineNumber, model.getLineMaxColumn(lineNumber));
}

export function useDecorations(view: EditorView | null, decorations: monaco.editor.IModelDeltaDecoration[]): void {
  useEffect(() => {
    if (!view || view.model.isDisposed()) return;
    const { model } = view;
    const ids = model.deltaDecorations([], decorations);
    return () => {
      if (!model.isDisposed()) model.deltaDecorations(ids, []);
    };
  }, [view, decorations]);
}

const SEVERITIES = {
  error: monaco.MarkerSeverity.Error,
  warning: monaco.MarkerSeverity.Warning,
  info: monaco.MarkerSeverity.Info,
};

export type Marker = Pick<Problem, 'severity' | 'message' | 'line' | 'column'>;

export function useMarkers(view: EditorView | null, markers: readonly Marker[]): void {
  useEffect(() => {
    if (!view || view.model.isDisposed()) return;
    const data = markers.map(({ severity, message, line, column }) => ({
      ...textRange(view.model, line, column),
      severity: SEVERITIES[severity],
      message,
    }));
    monaco.editor.setModelMarkers(view.model, 'veranda', data);
  }, [view, markers]);
}
