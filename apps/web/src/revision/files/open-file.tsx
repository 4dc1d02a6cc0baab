import { Button, SegmentedControl, Switch } from '@mantine/core';
import { urlOf } from '@veranda/api';
import { isDataPath, ownValue } from '@veranda/krm';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { FileLink } from '../../catalog/file-link';
import { BinaryFile } from '../../editor/binary-file';
import classes from '../../editor/editor.module.css';
import { isMarkdown, linkedFile } from '../../editor/file-paths';
import { previewedPaths } from '../../editor/preview/preview-pane';
import type { Workspace } from '../../editor/use-workspace';
import { EmptyState, Loading, Markdown, Notice, useShortcuts } from '../../ui';
import { AUTHORS_ONLY } from '../../ui/secrets';
import type { WorkingFile } from '../../unsaved/edits';
import { FileBar } from './file-bar';

const TextFile = lazy(async () => ({ default: (await import('./text-file')).TextFile }));

interface Props {
  readonly workspace: Workspace;
  readonly line: number | undefined;
  readonly asForm: boolean;
  readonly onOpen: (path: string | undefined, line?: number) => void;
  readonly onForm: (asForm: boolean) => void;
  /** At the end of the bar. */
  readonly actions: ReactNode;
}

/** The bar above a file, and the view that fits the file. */
export function OpenFile({ workspace, line, asForm, onOpen, onForm, actions }: Props): ReactNode {
  const { revision, version, editable, path, files, previewState } = workspace;
  const [markdownView, setMarkdownView] = useState<string>();
  const [showRendered, setShowRendered] = useState(true);
  const file = files.get(path);
  const rendered = ownValue(previewState.preview?.report.changed, path);
  const formatted = isMarkdown(path) && (markdownView ?? (editable || line ? 'Source' : 'Preview')) === 'Preview';
  const hasForm = file?.text !== undefined && file.status !== 'deleted' && isDataPath(path);
  const showForm = hasForm && asForm;
  useShortcuts('Editor', [
    { keys: 'alt+f', label: 'Switch between text and form', enabled: hasForm, run: () => onForm(!asForm) },
  ]);
  const url = file?.savedPath
    ? urlOf('GET /revisions/:id/raw', { params: { id: revision.id }, query: { path: file.savedPath, version } })
    : undefined;

  const viewOf = (file: WorkingFile): ReactNode => {
    if (file.status === 'deleted') {
      const restore = editable && (
        <Button variant="default" onClick={() => workspace.revert(file)}>
          Restore
        </Button>
      );
      return <EmptyState title="This file is deleted when you save" action={restore} />;
    }
    if (file.text === undefined)
      return file.binary && url ? <BinaryFile {...file.binary} path={path} url={url} /> : <Loading />;
    if (formatted) return <FormattedFile workspace={workspace} path={path} text={file.text} />;
    return (
      <TextFile
        workspace={workspace}
        text={file.text}
        line={line}
        beside={showForm ? 'form' : showRendered ? 'rendered' : undefined}
        onOpen={(place) => onOpen(place.file, place.line)}
      />
    );
  };

  return (
    <>
      <div className={classes.bar}>
        {file && <FileBar workspace={workspace} file={file} downloadUrl={url} onOpen={onOpen} />}
        <span className={classes.gap} />
        {file?.text !== undefined &&
          !formatted &&
          !showForm &&
          (revision.plain || previewedPaths(workspace).length > 0) && (
            <Switch
              size="xs"
              label={revision.plain ? 'Impact' : 'Rendered'}
              checked={showRendered}
              onChange={() => setShowRendered(!showRendered)}
            />
          )}
        {file && isMarkdown(path) && (
          <SegmentedControl
            size="xs"
            aria-label="View"
            data={['Preview', 'Source']}
            value={formatted ? 'Preview' : 'Source'}
            onChange={setMarkdownView}
          />
        )}
        {hasForm && (
          <SegmentedControl
            size="xs"
            aria-label="View"
            data={['Text', 'Form']}
            value={asForm ? 'Form' : 'Text'}
            onChange={(view) => onForm(view === 'Form')}
          />
        )}
        {actions}
      </div>
      {workspace.masked.includes(path) && <Notice banner>Secret values are masked. {AUTHORS_ONLY}</Notice>}
      <div className={classes.view}>
        <Suspense fallback={<Loading />}>
          {file ? viewOf(file) : <MissingFile workspace={workspace} generated={typeof rendered === 'string'} />}
        </Suspense>
      </div>
    </>
  );
}

function FormattedFile({ workspace, path, text }: { workspace: Workspace; path: string; text: string }): ReactNode {
  const relativeLink = (href: string, children: ReactNode): ReactNode => {
    const file = linkedFile([...workspace.files.keys()], path, href);
    return (
      file && (
        <FileLink revisionId={workspace.revision.id} file={file}>
          {children}
        </FileLink>
      )
    );
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <article key={path} className={classes.document} aria-label={path} tabIndex={0}>
      <Markdown text={text} isFile relativeLink={relativeLink} />
    </article>
  );
}

function MissingFile({
  workspace: { path, files },
  generated,
}: {
  workspace: Workspace;
  generated: boolean;
}): ReactNode {
  if (path === '' && files.size > 0)
    return <EmptyState title="Choose a file">Beside it you will see the targets that it goes into.</EmptyState>;
  if (path === '') return <EmptyState title="This package has no files" />;
  return (
    <EmptyState title={generated ? 'The pipeline generates this file' : 'No such file'}>
      <code>{path}</code> {generated ? 'is written when a draft is saved.' : 'is not in this revision.'}
    </EmptyState>
  );
}
