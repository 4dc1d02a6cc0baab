import { useLocation } from '@tanstack/react-router';
import { ownValue } from '@veranda/krm';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from 'react';
import classes from '../../editor/editor.module.css';
import { FileForm } from '../../editor/forms/file-form';
import { useAssistance } from '../../editor/language/use-assistance';
import { ImpactPane } from '../../editor/preview/impact-pane';
import { locatorFor, type Place } from '../../editor/preview/locate';
import { PreviewPane, previewedPaths } from '../../editor/preview/preview-pane';
import { setFieldsOf } from '../../editor/preview/provenance';
import { RenderedFile } from '../../editor/preview/rendered-file';
import { useProvenanceHovers } from '../../editor/preview/use-provenance-hovers';
import { useQuickFixes } from '../../editor/preview/use-quick-fixes';
import type { Workspace } from '../../editor/use-workspace';
import { CodeEditor, type EditorView } from '../../monaco/code-editor';
import { linesRange, textRange, useDecorations, useMarkers } from '../../monaco/marks';
import { useCursorLine } from '../../monaco/use-cursor-line';
import { positiveInteger } from '../../ui/search-params';

interface Props {
  readonly workspace: Workspace;
  readonly text: string;
  readonly line: number | undefined;
  readonly beside: 'form' | 'rendered' | undefined;
  readonly onOpen: (place: Place) => void;
}

export function TextFile({ workspace, text, line, beside, onOpen }: Props): ReactNode {
  const { path, findings, editable } = workspace;
  const { preview, lastGood } = workspace.previewState;
  const [view, setView] = useState<EditorView | null>(null);
  const [formLine, setFormLine] = useState<number>();
  const markers = useMemo(
    () => findings.filter(({ file, severity }) => file === path && severity !== 'info'),
    [findings, path],
  );
  const setFields = useMemo(() => (preview ? setFieldsOf(preview, locatorFor(preview), path) : []), [preview, path]);
  useMarkers(view, markers);
  useQuickFixes(view, markers, workspace.fix);
  useAssistance(view, workspace.context, workspace.files, workspace.revision.id);
  useProvenanceHovers(view, setFields, onOpen);
  useLineFromAddress(view?.path === path ? view : null, line, beside !== 'form');
  // The form shows the document that the cursor is in.
  const cursorLine = useCursorLine(beside === 'form' ? view : null);
  useFollowedLine(view, beside === 'form' ? formLine : undefined);

  const rendered = previewedPaths(workspace).includes(path) ? ownValue(lastGood?.report.changed, path) : undefined;
  const onChange = editable ? (typed: string) => workspace.write(path, typed) : undefined;
  return (
    <div className={classes.panes}>
      {beside === 'form' && (
        <div className={classes.form}>
          <FileForm
            key={path}
            workspace={workspace}
            text={text}
            line={cursorLine ?? line ?? 1}
            onOpen={(line) => onOpen({ file: path, line })}
            onFocusLine={setFormLine}
          />
        </div>
      )}
      <CodeEditor label={path} path={path} value={text} onChange={onChange} onView={setView} />
      {beside === 'rendered' && workspace.revision.plain && <ImpactPane workspace={workspace} />}
      {beside === 'rendered' && (
        <PreviewPane workspace={workspace}>
          {rendered !== undefined && (
            <RenderedFile
              path={path}
              written={lastGood?.input.get(path)?.text ?? ''}
              rendered={rendered}
              leader={view}
            />
          )}
        </PreviewPane>
      )}
    </div>
  );
}

function useLineFromAddress(view: EditorView | null, line: number | undefined, takesFocus: boolean): void {
  // Following the same link again goes to its line again. The location changes before `line` does.
  const visit = useLocation({ select: ({ state, search }) => positiveInteger(search.line) === line && state.key });
  const focus = useEffectEvent(() => takesFocus && view?.editor.focus());
  useEffect(() => {
    if (!view || !line || visit === false || view.model.isDisposed()) return;
    const position = textRange(view.model, line).getStartPosition();
    view.editor.setPosition(position);
    view.editor.revealPositionInCenterIfOutsideViewport(position);
    focus();
  }, [view, line, visit]);
}

/** Shows in the text the field that has the focus in the form. */
function useFollowedLine(view: EditorView | null, line: number | undefined): void {
  const marks = useMemo(
    () => (line ? [{ range: linesRange(line), options: { isWholeLine: true, className: classes.renderedLine } }] : []),
    [line],
  );
  useDecorations(view, marks);
  useEffect(() => {
    if (line) view?.editor.revealLineInCenterIfOutsideViewport(line);
  }, [view, line]);
}
