import * as monaco from 'monaco-editor/editor';
import EditorWorker from 'monaco-editor/editor/editor.worker?worker';
import 'monaco-editor/features/register.all';
import './languages';
import './monaco.css';
import { defineThemes } from './themes';

self.MonacoEnvironment = { getWorker: () => new EditorWorker() };
defineThemes();

const FONT = 'JetBrains Mono Variable';
// Monaco measures its font once, and would misplace the cursor if it had measured a stand-in.
document.fonts.load(`13px "${FONT}"`).then(() => monaco.editor.remeasureFonts());

export const LINE_HEIGHT = 20;

export const sharedOptions = {
  automaticLayout: true,
  fontFamily: `"${FONT}", monospace`,
  fontSize: 12.5,
  lineHeight: LINE_HEIGHT,
  lineNumbersMinChars: 4,
  minimap: { enabled: false },
  stickyScroll: { enabled: false },
  scrollBeyondLastLine: false,
  scrollbar: { verticalScrollbarSize: 10, horizontalScrollbarSize: 10, useShadows: false },
  overviewRulerBorder: false,
  hideCursorInOverviewRuler: true,
  fixedOverflowWidgets: true,
  renderLineHighlightOnlyWhenFocus: true,
  occurrencesHighlight: 'off',
  colorDecorators: false,
  links: false,
  // Monaco takes all of YAML for strings, and words from elsewhere in the file would crowd out the schema's.
  quickSuggestions: { other: true, strings: true, comments: false },
  wordBasedSuggestions: 'off',
  acceptSuggestionOnEnter: 'smart',
  // Comments and names come in every script; only what cannot be seen deserves a box.
  unicodeHighlight: { ambiguousCharacters: false },
  // Its default is to offer to remove them from the user's file.
  unusualLineTerminators: 'off',
} satisfies monaco.editor.IEditorOptions & monaco.editor.IGlobalEditorOptions;

export { monaco };
