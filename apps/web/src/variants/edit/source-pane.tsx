import { Button, FileButton, SegmentedControl } from '@mantine/core';
import { IconFileUpload } from '@tabler/icons-react';
import { useNavigate } from '@tanstack/react-router';
import type { Problem } from '@veranda/api';
import { lazy, type ReactNode, type Ref, Suspense, useEffect, useImperativeHandle, useMemo, useState } from 'react';
import type { EditorView } from '../../monaco/code-editor';
import { Loading, notifyError } from '../../ui';
import { ObjectForm } from '../form/object-form';
import { type Judged, SUBMITTED } from '../plan/use-plan';
import classes from './workbench.module.css';

const YamlEditor = lazy(async () => ({ default: (await import('../../editor/language/yaml-editor')).YamlEditor }));

export interface SourcePaneHandle {
  readonly show: (problem: Problem) => void;
}

interface Props {
  readonly ref: Ref<SourcePaneHandle>;
  readonly view: 'form' | 'yaml';
  readonly hasForm: boolean;
  readonly text: string;
  readonly isNew: boolean;
  readonly isReadOnly: boolean;
  readonly isEdited: boolean;
  readonly judged: Judged | undefined;
  readonly onChange: (text: string) => void;
}

const VIEWS = [
  { value: 'form', label: 'Form' },
  { value: 'yaml', label: 'YAML' },
] as const;

/** Two views of one text, so that the form keeps every comment and every field that it does not know. */
export function SourcePane({
  ref,
  view,
  hasForm,
  text,
  isNew,
  isReadOnly,
  isEdited,
  judged,
  onChange,
}: Props): ReactNode {
  const navigate = useNavigate();
  const [editorView, setEditorView] = useState<EditorView | null>(null);
  const [wanted, setWanted] = useState<Problem>();
  const switchTo = (next: Props['view']): unknown =>
    navigate({ to: '.', search: (old) => ({ ...old, as: next }), replace: true });
  useImperativeHandle(ref, () => ({
    show: (problem) => {
      setWanted(problem);
      switchTo('yaml');
    },
  }));
  useEffect(() => {
    if (!editorView || !wanted) return;
    editorView.editor.setPosition({ lineNumber: wanted.line, column: wanted.column ?? 1 });
    editorView.editor.revealLineInCenter(wanted.line);
    editorView.editor.focus();
    setWanted(undefined);
  }, [editorView, wanted]);
  const problems = judged?.problems;
  const markers = useMemo(() => problems?.filter(({ file }) => file === SUBMITTED), [problems]);

  const open = async (files: File[]): Promise<void> => {
    if (files.length === 0) return;
    const texts = [...(isEdited ? [text] : []), ...(await Promise.all(files.map((file) => file.text())))];
    onChange(texts.map((yaml) => (yaml.endsWith('\n') ? yaml : `${yaml}\n`)).join('---\n'));
  };
  return (
    <div className={classes.source}>
      <div className={classes.toolbar}>
        {hasForm && (
          <SegmentedControl size="xs" aria-label="Edit as" data={[...VIEWS]} value={view} onChange={switchTo} />
        )}
        {isNew && !isReadOnly && view === 'yaml' && (
          <FileButton multiple accept=".yaml,.yml,.json" onChange={(files) => open(files).catch(notifyError)}>
            {(button) => (
              <Button {...button} variant="default" leftSection={<IconFileUpload size={14} />}>
                Add files
              </Button>
            )}
          </FileButton>
        )}
      </div>
      {view === 'form' ? (
        <fieldset disabled={isReadOnly} className={classes.fields}>
          <ObjectForm text={text} isNew={isNew} isReadOnly={isReadOnly} judged={judged} onChange={onChange} />
        </fieldset>
      ) : (
        <Suspense fallback={<Loading />}>
          <YamlEditor
            label="YAML"
            path={SUBMITTED}
            value={text}
            markers={markers}
            onChange={isReadOnly ? undefined : onChange}
            onView={setEditorView}
          />
        </Suspense>
      )}
    </div>
  );
}
