import { useIsMutating, useMutation, useQueryClient } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import type { ApiError, Conflict } from '@veranda/api';
import { call } from '../../api/client';
import { apiQuery } from '../../api/queries';
import { savedFilesQuery } from '../../catalog/saved-files';
import { notifyOverwritten } from '../../findings/overwritten';
import { noEdits, touchedPaths } from '../../unsaved/edits';
import { editsAfterSave } from '../../unsaved/rebase';
import { keepEdits, unsavedEdits } from '../../unsaved/unsaved-store';

export interface Saving {
  readonly pending: boolean;
  /** A failure other than a conflict. */
  readonly error: ApiError | null;
  /** Where someone else's save and mine disagree. */
  readonly conflicts: readonly Conflict[] | null;
  readonly save: () => void;
  readonly saveWithConflicts: () => void;
  readonly dismiss: () => void;
}

export function useSave(id: string): Saving {
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const params = { id };
  const mutationKey = ['save', id];
  const mutation = useMutation<boolean, ApiError, { keepConflicts: boolean }>({
    mutationKey,
    // Saves wait their turn, and each sends what is unsaved by then.
    scope: { id },
    mutationFn: async ({ keepConflicts }) => {
      const sent = unsavedEdits(id);
      if (!sent) return false;
      const touched = (): string[] => [sent, unsavedEdits(id) ?? sent].flatMap(touchedPaths);
      const before = await queryClient.fetchQuery(savedFilesQuery(id, sent.version, touched()));
      const revision = await call('PATCH /revisions/:id/files', { params, body: { ...sent, keepConflicts } });
      notifyOverwritten(revision);
      queryClient.setQueryData(
        apiQuery('GET /revisions/:id', { params }).queryKey,
        (old) => old && { ...old, ...revision },
      );
      const after = await queryClient.fetchQuery(savedFilesQuery(id, revision.version, touched()));
      keepEdits(id, editsAfterSave({ before, sent, after }, unsavedEdits(id) ?? noEdits(sent.version)));
      return revision.hasConflicts;
    },
    onSettled: () => void queryClient.invalidateQueries(),
  });
  const conflicted = mutation.error?.document.code === 'edit-conflict';
  const openWorkbench = (hasConflicts: boolean): unknown =>
    hasConflicts && navigate({ to: '/revisions/$id/conflicts', params });
  return {
    pending: useIsMutating({ mutationKey }) > 0,
    error: conflicted ? null : mutation.error,
    conflicts: conflicted ? (mutation.error?.document.conflicts as Conflict[]) : null,
    save: () => mutation.mutate({ keepConflicts: false }),
    saveWithConflicts: () => mutation.mutate({ keepConflicts: true }, { onSuccess: openWorkbench }),
    dismiss: mutation.reset,
  };
}
