import { type ReactElement, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import classes from './code-editor.module.css';
import { joinLike } from './line-ends';
import { createModel, updateModel } from './models';
import { LINE_HEIGHT, monaco, sharedOptions } from './monaco';
import { useMonacoTheme } from './themes';

/** An editor and the file in it. A new one is handed out whenever another file is shown. */
export interface EditorView {
  readonly editor: monaco.editor.IStandaloneCodeEditor;
  readonly path: string;
  readonly model: monaco.editor.ITextModel;
}

interface OpenFile {
  readonly model: monaco.editor.ITextModel;
  /** The last text that came from outside, which lends its line ends to what is typed. */
  given: string;
  shown: string;
  viewState: monaco.editor.ICodeEditorViewState | null;
}

interface Props {
  readonly label: string;
  readonly path: string;
  readonly value: string;
  /** Without it the text is read-only. */
  readonly onChange?: (value: string) => void;
  readonly onView?: (view: EditorView | null) => void;
  /** Keep its identity between renders. */
  readonly options?: monaco.editor.IEditorOptions;
}

/** Monaco as a controlled input that changes no byte but those typed. Each path keeps its own undo and position. */
export function CodeEditor({ label, path, value, onChange, onView, options }: Props): ReactElement {
  useMonacoTheme();
  const container = useRef<HTMLDivElement>(null);
  const editorRef = useRef<monaco.editor.IStandaloneCodeEditor>(null);
  const [files] = useState(() => new Map<string, OpenFile>());
  const updating = useRef(false);
  const readOnly = !onChange;

  const typed = useEffectEvent(() => {
    const file = files.get(path);
    if (!file || updating.current) return;
    file.shown = joinLike(file.given, file.model.getLinesContent());
    onChange?.(file.shown);
  });
  const announce = useEffectEvent((view: EditorView | null) => onView?.(view));

  useLayoutEffect(() => {
    if (!container.current) return;
    const editor = monaco.editor.create(container.current, { ...sharedOptions, padding: { top: 8 }, model: null });
    editor.onDidChangeModelContent(() => typed());
    keepCursorInSight(editor);
    editorRef.current = editor;
    return () => {
      announce(null);
      editor.dispose();
      for (const { model } of files.values()) model.dispose();
      files.clear();
    };
  }, [files]);

  useLayoutEffect(() => {
    editorRef.current?.updateOptions({ ...options, ariaLabel: label, readOnly, tabFocusMode: readOnly });
  }, [options, label, readOnly]);

  useLayoutEffect(() => {
    const editor = editorRef.current;
    if (!editor) return;
    const file = files.get(path) ?? { model: createModel(path, value), given: value, shown: value, viewState: null };
    files.set(path, file);
    if (file.shown !== value) {
      updating.current = true;
      updateModel(file.model, value);
      updating.current = false;
      Object.assign(file, { given: value, shown: value });
    }
    if (editor.getModel() === file.model) return;
    const left = [...files.values()].find(({ model }) => model === editor.getModel());
    if (left) left.viewState = editor.saveViewState();
    editor.setModel(file.model);
    editor.restoreViewState(file.viewState);
    announce({ editor, model: file.model, path });
  }, [files, path, value]);

  return (
    <div className={classes.frame} data-read-only={readOnly || undefined}>
      <div ref={container} className={classes.editor} />
    </div>
  );
}

/** A list of problems that grows below the editor must not cover the line that is being typed. */
function keepCursorInSight(editor: monaco.editor.ICodeEditor): void {
  let before = 0;
  editor.onDidLayoutChange(({ height }) => {
    const line = editor.hasTextFocus() && editor.getPosition()?.lineNumber;
    const top = line ? editor.getTopForLineNumber(line) - editor.getScrollTop() : 0;
    if (line && top < before && top + LINE_HEIGHT > height) editor.revealLine(line);
    before = height;
  });
}
