import { useQuery, useQueryClient } from '@tanstack/react-query';
import type { Revision } from '@veranda/api';
import { useEffect } from 'react';
import { apiQuery } from '../../api/queries';
import { beginningOf, kinship } from '../../catalog/same-draft';
import { savedFilesQuery } from '../../catalog/saved-files';
import { useStored } from '../../ui/stored-map';
import { type Edits, touchedPaths } from '../edits';
import { keepEdits, unsavedEdits } from '../unsaved-store';
import { baseOf, type Fate, fitsUnchanged, type Leftover, type Origin, scopeOf } from './leftover';
import { origins, putAside } from './leftover-store';
import { type DraftNow, useDraftNow } from './use-draft-now';

/**
 * Watches the draft of some unsaved edits, and returns them if it is gone or closed. If another draft has its name, or
 * it was rewritten under them, they are put aside.
 */
export function useLeftover(id: string, edits: Edits): Leftover | undefined {
  const { data: now, isFetching } = useDraftNow(id, edits.version);
  const { origin, isComplete } = useOrigin(id, edits, now);
  const fate = now === undefined ? undefined : fateOf(edits, origin, now);
  const current = useQuery({
    ...savedFilesQuery(id, now?.revision.version ?? '', touchedPaths(edits)),
    enabled: fate === 'rewritten',
  }).data;
  useEffect(() => {
    if (isFetching || !isComplete || unsavedEdits(id) !== edits) return;
    if (fate === 'replaced') putAside({ id, edits, origin, fate });
    if (fate !== 'rewritten' || !current || current.version === edits.version) return;
    if (fitsUnchanged({ edits, origin }, current)) keepEdits(id, { ...edits, version: current.version });
    else putAside({ id, edits, origin, fate });
  });
  return fate && fate !== 'rewritten' ? { id, edits, origin, fate } : undefined;
}

function fateOf({ version }: Edits, { began }: Origin, now: DraftNow | null): Fate | undefined {
  if (!now) return 'gone';
  const kin = kinship({ version, began }, now.steps);
  if (kin === 'other') return 'replaced';
  if (now.revision.lifecycle === 'Draft') return kin === 'same' ? undefined : kin;
  return now.revision.lifecycle === 'Proposed' ? 'proposed' : 'published';
}

/** Notes where the edits began while the server can still tell. */
function useOrigin(
  id: string,
  edits: Edits,
  now: DraftNow | null | undefined,
): { origin: Origin; isComplete: boolean } {
  const queryClient = useQueryClient();
  const known = useStored(origins, id);
  const scope = scopeOf(edits);
  const saved = useQuery({
    ...savedFilesQuery(id, edits.version, touchedPaths(edits)),
    enabled: known?.scope !== scope,
  });
  const isOwn = now?.steps.some(({ version }) => version === edits.version);
  // The page may still show a draft that the server has lost.
  const revision =
    now?.revision ?? queryClient.getQueryData(apiQuery('GET /revisions/:id', { params: { id } }).queryKey);
  const origin: Origin = {
    ...known,
    ...(known?.scope !== scope && saved.data && { scope, base: baseOf(edits, saved.data) }),
    began: now && isOwn ? beginningOf(now.steps) : known?.began,
    draft: known?.draft ?? (revision ? draftOf(revision as Revision) : undefined),
  };
  const isNews = origin.scope !== known?.scope || origin.began !== known?.began || origin.draft !== known?.draft;
  useEffect(() => {
    if (isNews && unsavedEdits(id)) origins.set(id, origin);
  });
  return { origin, isComplete: origin.scope === scope || saved.isError };
}

function draftOf({ repository, package: name, workspace, upstream }: Revision): Origin['draft'] {
  return { repository, package: name, workspace, upstreamId: upstream?.current?.id };
}
