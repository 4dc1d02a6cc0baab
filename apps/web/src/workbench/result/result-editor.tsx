import { Button } from '@mantine/core';
import { IconCircleCheck } from '@tabler/icons-react';
import type { Conflict, Problem } from '@veranda/api';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { SeverityIcon } from '../../findings/finding-row';
import { CodeEditor, type EditorView } from '../../monaco/code-editor';
import { useMarkers } from '../../monaco/marks';
import { LINE_HEIGHT } from '../../monaco/monaco';
import { ActionButton, notifyError, notifyUndoable, Tag, useShortcuts } from '../../ui';
import { linesOf } from '../../ui/lines';
import { Message } from '../../ui/message';
import { KeyHint } from '../key-hint';
import { resolutionTag, type Wording } from '../wording';
import classes from './result.module.css';
import { useCheck } from './use-check';
import type { ResultState } from './use-result';

interface Props {
  readonly revisionId: string;
  readonly conflict: Conflict;
  readonly wording: Wording;
  readonly state: ResultState;
  readonly onApply: (text: string) => void;
}

const options = { folding: false, lineDecorationsWidth: 14, quickSuggestions: false };

const isError = ({ severity }: Problem): boolean => severity === 'error';

export function ResultEditor({
  revisionId,
  conflict,
  wording,
  state: { result, edited, edit },
  onApply,
}: Props): ReactNode {
  const { canType, resolution, file, path } = conflict;
  const text = result?.text ?? '';
  const frame = useRef<HTMLElement>(null);
  const [view, setView] = useState<EditorView | null>(null);
  const check = useCheck(revisionId, conflict, text, edited);
  const markers = useMemo(() => check.problems.filter(({ code }) => code === 'bad-resolution'), [check.problems]);
  useMarkers(view, markers);
  const refused = markers.some(isError);

  // Single keys are shortcuts only outside the editor.
  const leave = (): void => frame.current?.focus();
  const apply = async (): Promise<void> => {
    if (!edited && resolution) return;
    const { problems } = await check.now();
    if (!frame.current || problems.some((problem) => problem.code === 'bad-resolution' && isError(problem))) return;
    leave();
    onApply(text);
  };
  const reset = (): void => {
    edit(undefined);
    notifyUndoable('The typed result was reset', () => edit(result));
  };
  const start = (): void => {
    if (!conflict.hunks) view?.editor.setSelection(view.model.getFullModelRange());
    view?.editor.focus();
  };
  useShortcuts('Conflicts', [
    { keys: 'e', label: 'Type the result', run: start },
    { keys: 'mod+Enter', label: 'Use the typed result', once: true, run: () => apply().catch(notifyError) },
  ]);
  useEffect(() => {
    const listener = view?.editor.onKeyDown(({ code }) => code === 'Escape' && frame.current?.focus());
    return () => listener?.dispose();
  }, [view]);

  const [opening] = conflict.hunks ?? [];
  const firstDisputed = opening && 'merged' in opening ? linesOf(opening.merged).length : 1;
  useEffect(() => {
    view?.editor.setPosition({ lineNumber: firstDisputed, column: 1 });
    view?.editor.setScrollTop(Math.max(0, firstDisputed - 3) * LINE_HEIGHT);
  }, [view, firstDisputed]);

  const tag = resolution && resolutionTag(resolution, wording);
  const rows = Math.min(Math.max(linesOf(text).length, 3), 12);
  return (
    <section ref={frame} className={classes.result} aria-label="Result" tabIndex={-1}>
      <header>
        <strong>Result</strong>
        {tag && !edited && <Tag tone={tag.tone}>{tag.words}</Tag>}
        {result && canType === 'yaml' && text.trim() === '' && <Tag>Blank, so it is deleted</Tag>}
        <span className={classes.hint} role="status">
          {!edited && !tag && 'What the draft holds for now. Take a side, or type here.'}
          {check.pending && 'Checking…'}
          {edited && !check.pending && !check.error && check.problems.length === 0 && (
            <>
              <IconCircleCheck size={15} color="var(--good)" aria-hidden /> Valid
            </>
          )}
          {check.error?.message}
        </span>
        {edited ? (
          <>
            <Button variant="default" onClick={reset}>
              Reset
            </Button>
            <ActionButton
              rightSection={<KeyHint>{/Mac/.test(navigator.platform) ? '⌘ ↵' : 'Ctrl ↵'}</KeyHint>}
              disabledReason={refused && 'Fix the error first'}
              onClick={() => apply().catch(notifyError)}
            >
              Use this result
            </ActionButton>
          </>
        ) : (
          <Button variant="default" aria-keyshortcuts="e" rightSection={<KeyHint>E</KeyHint>} onClick={start}>
            Edit
          </Button>
        )}
      </header>
      <div className={classes.editor} style={{ height: rows * LINE_HEIGHT + 16 }}>
        <CodeEditor
          label="Result"
          path={`${conflict.id}/${canType === 'yaml' ? 'value.yaml' : String(path.at(-1) ?? file)}`}
          value={text}
          options={options}
          onChange={(typed) => edit({ text: typed, picks: result?.picks ?? {} })}
          onView={setView}
        />
      </div>
      {check.problems.length > 0 && (
        <ul aria-label="Problems">
          {[...check.problems.entries()].map(([position, { severity, message }]) => (
            <li key={position}>
              <SeverityIcon severity={severity} />
              <span>
                <Message text={message} />
              </span>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
