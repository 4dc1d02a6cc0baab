import { Select } from '@mantine/core';
import { comparePaths, folderOf, isKptfilePath, KPTFILE } from '@veranda/krm';
import type { ReactNode } from 'react';
import { PipelineForm } from '../forms/pipeline/pipeline-form';
import { SettersForm } from '../forms/setters/setters-form';
import { useUndoable } from '../forms/undo/use-undoable';
import classes from './editor.module.css';
import { PreviewPane } from './preview/preview-pane';
import type { FilesSearch } from './routes';
import type { Workspace } from './use-workspace';

interface Props {
  readonly workspace: Workspace;
  readonly view: 'setters' | 'pipeline';
  readonly onGo: (search: FilesSearch) => void;
  /** At the end of the bar. */
  readonly actions: ReactNode;
}

/** A form for the package, or for the subpackage whose Kptfile is the open file. */
export function PackageView({ view, onGo, actions, ...props }: Props): ReactNode {
  const workspace = useUndoable(props.workspace);
  const kptfiles = Object.keys(workspace.texts)
    .filter(isKptfilePath)
    .sort((a, b) => comparePaths(folderOf(a), folderOf(b)));
  const kptfile = kptfiles.includes(workspace.path) ? workspace.path : KPTFILE;
  const Form = view === 'setters' ? SettersForm : PipelineForm;
  return (
    <>
      <div className={classes.bar}>
        <h2>{view === 'setters' ? 'Setters' : 'Pipeline'}</h2>
        {kptfiles.length > 1 && (
          <Select
            size="xs"
            w={260}
            aria-label="Package"
            searchable
            allowDeselect={false}
            data={kptfiles.map((value) => ({ value, label: folderOf(value) || 'The whole package' }))}
            value={kptfile}
            onChange={(path) => onGo({ path: path ?? undefined, show: view })}
          />
        )}
        <span className={classes.gap} />
        {actions}
      </div>
      <div className={classes.panes}>
        <div className={classes.form}>
          <Form key={kptfile} workspace={workspace} kptfile={kptfile} />
        </div>
        {view === 'pipeline' && workspace.editable && <PreviewPane workspace={workspace} />}
      </div>
    </>
  );
}
