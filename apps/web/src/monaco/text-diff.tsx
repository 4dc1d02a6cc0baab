import { Text } from '@mantine/core';
import { type ReactElement, useEffect, useRef, useState } from 'react';
import { linesOf } from '../ui/lines';
import { invisibleDifference } from './invisible-difference';
import { createModel } from './models';
import { LINE_HEIGHT, monaco, sharedOptions } from './monaco';
import { useMonacoTheme } from './themes';

const MAX_HEIGHT = 32 * LINE_HEIGHT;
const NARROWEST_SPLIT = 480;
// Monaco draws every fold at once, on screen or not, so a long file folds only its long stretches.
const MOST_FOLDS = 100;
// Wrapping shows a change at the end of a long line, but Monaco measures every line for it.
const LONGEST_WRAPPED_TEXT = 100_000;

interface Props {
  readonly path: string;
  readonly before: string;
  readonly after: string;
  readonly split: boolean;
}

/** A read-only diff as tall as its content, up to a maximum, with unchanged lines folded. */
export function TextDiff({ path, before, after, split }: Props): ReactElement {
  useMonacoTheme();
  const container = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState<number>();

  useEffect(() => {
    if (!container.current) return;
    const shortestFold = Math.max(3, Math.ceil(linesOf(after).length / MOST_FOLDS));
    const editor = monaco.editor.createDiffEditor(container.current, {
      ...sharedOptions,
      scrollbar: { ...sharedOptions.scrollbar, alwaysConsumeMouseWheel: false },
      readOnly: true,
      lineDecorationsWidth: 22,
      tabFocusMode: true,
      renderSideBySide: split,
      renderSideBySideInlineBreakpoint: NARROWEST_SPLIT,
      diffWordWrap: Math.max(before.length, after.length) <= LONGEST_WRAPPED_TEXT ? 'on' : 'off',
      ignoreTrimWhitespace: false,
      hideUnchangedRegions: { enabled: true, minimumLineCount: shortestFold },
      renderOverviewRuler: false,
      renderGutterMenu: false,
      renderMarginRevertIcon: false,
    });
    // Monaco lends all editors the services of the newest one, and those of a diff editor end with it. A plain one's last.
    monaco.editor.create(document.createElement('div'), { model: null }).dispose();
    const models = { original: createModel(path, before), modified: createModel(path, after) };
    const viewModel = editor.createViewModel(models);
    editor.setModel(viewModel);
    // Monaco drops these if they are given at creation.
    const labels: monaco.editor.IDiffEditorConstructionOptions = {
      originalAriaLabel: `${path}, before`,
      modifiedAriaLabel: `${path}, after`,
    };
    editor.updateOptions(labels);
    const modified = editor.getModifiedEditor();
    const fit = (): void => setHeight(Math.min(MAX_HEIGHT, modified.getContentHeight()));
    editor.onDidUpdateDiff(fit);
    modified.onDidContentSizeChange(() => editor.getLineChanges() && fit());
    return () => {
      editor.dispose();
      // Disposing a model while the worker still compares it raises an error that nothing can catch.
      viewModel.waitForDiff().finally(() => {
        for (const part of [viewModel, models.original, models.modified]) part.dispose();
      });
    };
  }, [path, before, after, split]);

  const note = invisibleDifference(before, after);
  return (
    <div>
      {note && (
        <Text size="xs" c="dimmed" px="sm" py={6}>
          {note}
        </Text>
      )}
      {/* Until it is compared, Monaco shows the top of the file, as if nothing had changed. */}
      <div
        ref={container}
        aria-busy={height === undefined}
        style={{ height: height ?? 4 * LINE_HEIGHT, opacity: height === undefined ? 0 : 1, contain: 'inline-size' }}
      />
    </div>
  );
}
