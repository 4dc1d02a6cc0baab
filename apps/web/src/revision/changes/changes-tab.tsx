import { SegmentedControl, Title } from '@mantine/core';
import { IconEqual } from '@tabler/icons-react';
import { useNavigate, useSearch } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import { type ReactNode, useMemo, useRef } from 'react';
import { isUnpublished } from '../../catalog/actions';
import { useDiff } from '../../catalog/use-diff';
import { type ChangedFile, changedFiles, handEdits } from '../../diffs/changed-files';
import { DiffToolbar } from '../../diffs/diff-toolbar';
import { FileDiffs, type FileDiffsHandle } from '../../diffs/file-diffs';
import { FileStatus } from '../../diffs/file-status';
import classes from '../../diffs/review.module.css';
import { RiskReview } from '../../findings/risk-review';
import { EmptyState, QueryState } from '../../ui';
import { PathTail } from '../../ui/path-tail';
import { useShortcuts } from '../../ui/shortcuts/use-shortcuts';
import { ShowMore } from '../../ui/show-more';
import { BuiltChanges } from './built-changes';
import { Checks } from './checks';
import { ClusterReview } from './cluster-review';
import { ImpactReview } from './impact-review';
import { ReadinessList } from './readiness-list';

/** Bound to no route, since the last step of a merge shows it too. */
export function ChangesTab({ revision }: { revision: Revision }): ReactNode {
  const { id } = revision;
  const { against, view = 'fields', show } = useSearch({ strict: false });
  const diff = useDiff(id, against);
  const editsOnly = show === 'edits' && view === 'fields';
  const all = useMemo(() => (diff.data ? changedFiles(diff.data) : []), [diff.data]);
  const files = useMemo(() => (editsOnly ? handEdits(all) : all), [all, editsOnly]);
  const list = useRef<FileDiffsHandle>(null);

  const navigate = useNavigate();
  // The branch is no change, but can be compared with another revision.
  const hasImpact = revision.plain && !revision.onBranch;
  const showsImpact = hasImpact && show !== 'source' && !against;
  const showSource = (wanted: boolean): Promise<void> =>
    navigate({
      to: '/revisions/$id/changes',
      params: { id },
      search: { view: view === 'fields' ? undefined : view, show: wanted ? 'source' : undefined },
      replace: true,
    });
  useShortcuts('Changes', [
    { keys: 's', label: 'Impact or source', enabled: hasImpact, run: () => showSource(showsImpact) },
  ]);
  const pick = async (index: number): Promise<void> => {
    if (showsImpact) await showSource(true);
    list.current?.scrollTo(index);
  };
  const switcher = hasImpact && (
    <SegmentedControl
      size="xs"
      aria-label="Show"
      data={['Impact', 'Source']}
      value={showsImpact ? 'Impact' : 'Source'}
      onChange={(part) => showSource(part === 'Source')}
    />
  );
  return (
    <div className={classes.changes} data-flows>
      <div className={classes.side}>
        {isUnpublished(revision) && <Checks revision={revision} />}
        {!revision.plain && (
          <>
            <ReadinessList revision={revision} />
            <BuiltChanges revision={revision} against={against} />
            <ClusterReview revision={revision} />
          </>
        )}
        {files.length > 0 && <FileIndex files={files} onPick={pick} />}
      </div>
      <div className={classes.diff}>
        <RiskReview revision={revision} />
        {showsImpact ? (
          <ImpactReview revision={revision} view={view}>
            {switcher}
          </ImpactReview>
        ) : (
          <>
            <DiffToolbar revision={revision} diff={diff.data}>
              {switcher}
            </DiffToolbar>
            <QueryState query={diff}>
              {(data) =>
                files.length > 0 ? (
                  <FileDiffs key={against} ref={list} id={id} files={files} view={view} />
                ) : all.length > 0 ? (
                  <EmptyState title="No hand edits">The pipeline made every change.</EmptyState>
                ) : (
                  <EmptyState icon={IconEqual} title="No changes">
                    Every file is the same as in {data.against}.
                  </EmptyState>
                )
              }
            </QueryState>
          </>
        )}
      </div>
    </div>
  );
}

function FileIndex({ files, onPick }: { files: readonly ChangedFile[]; onPick: (index: number) => void }): ReactNode {
  return (
    <nav aria-label="Changed files" className={classes.index}>
      <Title order={2}>Changed files</Title>
      <ShowMore items={files} first={200}>
        {(shown) =>
          shown.map((file, index) => (
            <button key={file.path} type="button" title={file.path} onClick={() => onPick(index)}>
              <FileStatus file={file} />
              <code>
                <PathTail path={file.path} />
              </code>
            </button>
          ))
        }
      </ShowMore>
    </nav>
  );
}
