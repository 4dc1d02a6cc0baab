import { type ReactNode, useMemo, useState } from 'react';
import { CodeEditor, type EditorView } from '../../monaco/code-editor';
import { type Marker, useMarkers } from '../../monaco/marks';
import { withFix } from '../preview/findings';
import { useQuickFixes } from '../preview/use-quick-fixes';
import { useAssistance } from './use-assistance';
import { useValidation } from './use-validation';

interface Props {
  readonly label: string;
  /** A name that ends in .yaml. */
  readonly path: string;
  readonly value: string;
  /** Without it the text is read-only. */
  readonly onChange?: (value: string) => void;
  /** More to underline, such as what the server refused. Keep its identity between renders. */
  readonly markers?: readonly Marker[];
  readonly onView?: (view: EditorView | null) => void;
}

const NO_FILES = {};

/** For YAML outside any package: completion, documentation, checks and fixes by the kind of each document. */
export function YamlEditor({ label, path, value, onChange, markers, onView }: Props): ReactNode {
  const [view, setView] = useState<EditorView | null>(null);
  const texts = useMemo(() => ({ [path]: value }), [path, value]);
  const { findings } = useValidation(texts, NO_FILES);
  const allMarkers = useMemo(() => {
    const unmarked = findings.filter(
      ({ line, message }) => !markers?.some((m) => m.line === line && m.message === message),
    );
    return [...(markers ?? []), ...unmarked];
  }, [markers, findings]);
  useAssistance(view, NO_FILES);
  useMarkers(view, allMarkers);
  useQuickFixes(view, findings, ({ fix }) => fix && onChange?.(withFix(value, fix)));
  const announce = (view: EditorView | null): void => {
    setView(view);
    onView?.(view);
  };
  return <CodeEditor label={label} path={path} value={value} onChange={onChange} onView={announce} />;
}
