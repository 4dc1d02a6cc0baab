import { Box } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import type { Revision, RevisionFiles } from '@veranda/api';
import type { ReactNode } from 'react';
import { useDenied } from '../../catalog/use-repositories';
import classes from '../../editor/editor.module.css';
import { useWorkspace } from '../../editor/use-workspace';
import { ActionButton, Loading, QueryState, useShortcuts } from '../../ui';
import type { Unsaved } from '../../unsaved/unsaved-store';
import { useOwnUnsaved } from '../../unsaved/use-own-unsaved';
import { AddMenu } from './add-menu';
import { DiscardButton } from './discard-button';
import { EditConflictDialog } from './edit-conflict-dialog';
import type { FilesSearch } from './files-search';
import { OpenFile } from './open-file';
import { PackageTools } from './package-tools';
import { PackageView } from './package-view';
import { ProblemsPanel } from './problems-panel';
import { FileTree } from './tree/file-tree';
import { UnsavedNotices } from './unsaved-notices';
import { useSave } from './use-save';
import { useSavedFiles } from './use-saved-files';

export function FilesTab({ revision }: { revision: Revision }): ReactNode {
  const unsaved = useOwnUnsaved(revision);
  return unsaved === 'unknown' ? <Loading /> : <SavedFiles revision={revision} unsaved={unsaved} />;
}

function SavedFiles({ revision, unsaved }: Omit<EditorProps, 'saved' | 'search'>): ReactNode {
  // While there are edits, the files on screen stay those that the edits began from.
  const version = unsaved?.edits.version ?? revision.version;
  const { saved, search } = useSavedFiles(revision, version, unsaved?.edits);
  return (
    <>
      <QueryState query={saved}>
        {(files) => <Editor revision={revision} saved={files} unsaved={unsaved} search={search} />}
      </QueryState>
      {unsaved && saved.error && !saved.data && (
        <Box px="md">
          <DiscardButton revisionId={revision.id} />
        </Box>
      )}
    </>
  );
}

interface EditorProps {
  readonly revision: Revision;
  readonly saved: RevisionFiles;
  readonly unsaved: Unsaved | undefined;
  readonly search: FilesSearch;
}

function Editor({ revision, saved, unsaved, search }: EditorProps): ReactNode {
  const { id } = revision;

  const navigate = useNavigate();
  const workspace = useWorkspace(revision, saved, unsaved?.edits, search.path);
  const { editable, path, files, findings } = workspace;
  const saving = useSave(id);

  const go = (search: FilesSearch): void => void navigate({ to: '/revisions/$id/files', params: { id }, search });
  const asForm = search.show === 'form';
  const packageView = search.show === 'form' ? undefined : search.show;
  const open = (path: string | undefined, line?: number): void => go({ path, line, show: asForm ? 'form' : undefined });
  useShortcuts('Editor', [{ keys: 'mod+s', label: 'Save', enabled: editable, run: saving.save }]);

  const denied = useDenied(revision.repository).save;
  const actions = revision.lifecycle === 'Draft' && (
    <>
      {unsaved && <DiscardButton revisionId={id} disabledReason={saving.pending && 'Wait for the save to finish'} />}
      <ActionButton
        loading={saving.pending}
        disabledReason={denied ?? (!unsaved && 'Everything is saved')}
        onClick={saving.save}
      >
        Save
      </ActionButton>
    </>
  );

  return (
    <div className={classes.editor}>
      <FileTree
        startsShut={revision.plain}
        files={files}
        findings={findings}
        openPath={packageView ? undefined : path}
        onOpen={open}
        action={editable && <AddMenu workspace={workspace} onAdded={go} />}
        footer={
          !revision.plain && (
            <PackageTools workspace={workspace} current={packageView} hasUnsavedEdits={unsaved !== undefined} />
          )
        }
      />
      <div className={classes.main}>
        {unsaved && <UnsavedNotices revision={revision} unsaved={unsaved} saving={saving} />}
        {packageView ? (
          <PackageView key={packageView} workspace={workspace} view={packageView} onGo={go} actions={actions} />
        ) : (
          <OpenFile
            workspace={workspace}
            line={search.line}
            asForm={asForm}
            onOpen={open}
            onForm={(asForm) => go({ path, show: asForm ? 'form' : undefined })}
            actions={actions}
          />
        )}
        {(editable || findings.some(({ severity }) => severity !== 'info')) && (
          <ProblemsPanel
            revisionId={id}
            state={workspace.previewState}
            isRendered={!revision.plain}
            findings={findings}
            behind={workspace.checking}
            onFix={editable ? workspace.fix : undefined}
          />
        )}
      </div>
      {saving.conflicts && <EditConflictDialog conflicts={saving.conflicts} saving={saving} />}
    </div>
  );
}
