import { useComputedColorScheme } from '@mantine/core';
import { editor } from 'monaco-editor/editor';
import { useLayoutEffect } from 'react';

// Monaco takes colours as hex digits only, so it cannot share the app's CSS variables.
// Those of tokens keep a contrast of 4.5 even on a conflict's marked words.
const light = {
  surface: '#ffffff',
  raised: '#ffffff',
  border: '#e2e5e9',
  text: '#1a1e22',
  dimmed: '#59626c',
  key: '#0b5f63',
  literal: '#864000',
  comment: '#4b545d',
  accent: '#0f6e68',
  added: '#1f9d55',
  removed: '#e5484d',
};

const dark: typeof light = {
  surface: '#16191c',
  raised: '#1f2327',
  border: '#2b3036',
  text: '#e4e7ea',
  dimmed: '#9da6b0',
  key: '#79d0cd',
  literal: '#f0b47c',
  comment: '#aab2bb',
  accent: '#5ecfc3',
  added: '#2fb170',
  removed: '#f2555a',
};

function themeOf(base: editor.BuiltinTheme, palette: typeof light): editor.IStandaloneThemeData {
  const { surface, raised, border, text, dimmed, key, literal, comment, accent, added, removed } = palette;
  const tokens = { '': text, type: key, key, tag: key, keyword: literal, number: literal, comment };
  return {
    base,
    inherit: false,
    rules: Object.entries(tokens).map(([token, foreground]) => ({ token, foreground })),
    colors: {
      focusBorder: accent,
      'textLink.foreground': accent,
      'editor.background': surface,
      'editor.foreground': text,
      'editor.lineHighlightBackground': `${dimmed}14`,
      'editor.lineHighlightBorder': '#00000000',
      'editor.selectionBackground': `${accent}38`,
      'editor.inactiveSelectionBackground': `${accent}20`,
      'editorLineNumber.foreground': dimmed,
      'editorLineNumber.dimmedForeground': dimmed,
      'editorLineNumber.activeForeground': text,
      'editorIndentGuide.background1': `${dimmed}22`,
      'editorIndentGuide.activeBackground1': `${dimmed}55`,
      'editorWidget.background': raised,
      'editorWidget.border': border,
      'editorHoverWidget.background': raised,
      'editorHoverWidget.border': border,
      'editorSuggestWidget.selectedBackground': `${accent}24`,
      'editorSuggestWidget.selectedForeground': text,
      'editorSuggestWidget.selectedIconForeground': accent,
      'editorSuggestWidget.highlightForeground': accent,
      'editorSuggestWidget.focusHighlightForeground': accent,
      'symbolIcon.fieldForeground': accent,
      'symbolIcon.enumeratorMemberForeground': literal,
      'scrollbarSlider.background': `${dimmed}33`,
      ...Object.fromEntries([1, 2, 3].map((depth) => [`editorBracketHighlight.foreground${depth}`, text])),
      'editorBracketHighlight.unexpectedBracket.foreground': text,
      'diffEditor.insertedLineBackground': `${added}1a`,
      'diffEditor.insertedTextBackground': `${added}26`,
      'diffEditor.removedLineBackground': `${removed}18`,
      'diffEditor.removedTextBackground': `${removed}26`,
      'diffEditor.diagonalFill': `${dimmed}22`,
      'diffEditor.unchangedRegionBackground': `${dimmed}12`,
      'diffEditor.unchangedRegionForeground': dimmed,
      'diffEditor.unchangedRegionShadow': '#00000000',
      'diffEditor.border': border,
    },
  };
}

export function defineThemes(): void {
  editor.defineTheme('veranda-light', themeOf('vs', light));
  editor.defineTheme('veranda-dark', themeOf('vs-dark', dark));
}

/** Monaco has one theme for the whole page. */
export function useMonacoTheme(): void {
  const scheme = useComputedColorScheme('light', { getInitialValueInEffect: false });
  useLayoutEffect(() => editor.setTheme(`veranda-${scheme}`), [scheme]);
}
