import { type ReactNode, useState } from 'react';
import { countOf } from '../../ui';
import type { Workspace } from '../use-workspace';
import { Effects } from './effects';
import classes from './preview.module.css';

interface Props {
  readonly workspace: Workspace;
  /** The open file as it is rendered, if rendering changes it. */
  readonly children?: ReactNode;
}

/** The files that the pane has something to say about. What cannot be edited has no effect on other files. */
export function previewedPaths({ editable, path, previewState }: Workspace): string[] {
  return Object.keys(previewState.lastGood?.report.changed ?? {}).filter((changed) => editable || changed === path);
}

/** What saving would make of the unsaved text: of the open file, and of the others. */
export function PreviewPane({ workspace, children }: Props): ReactNode {
  const { preview, lastGood } = workspace.previewState;
  const [wantsOthers, setWantsOthers] = useState(false);
  const paths = previewedPaths(workspace);
  if (!lastGood || paths.length === 0) return null;
  const others = paths.filter((path) => !children || path !== workspace.path);
  const showsOthers = !children || (wantsOthers && others.length > 0);
  const isStale = preview !== lastGood;
  return (
    <section className={classes.pane} aria-label="Rendered result">
      <header data-tone={isStale ? 'warn' : 'accent'} data-floats={!showsOthers}>
        {isStale ? 'The last render that worked' : 'After the pipeline runs'}
        {children && others.length > 0 && (
          <button type="button" onClick={() => setWantsOthers(!showsOthers)}>
            {showsOthers ? 'This file' : countOf(others.length, 'other file')}
          </button>
        )}
      </header>
      {showsOthers ? <Effects revisionId={workspace.revision.id} preview={lastGood} paths={others} /> : children}
    </section>
  );
}
