import type { Files } from '@veranda/krm';
import { type Change, diffPackages, mergePackages } from '@veranda/merge';
import { revisionName } from '@veranda/store';
import {
  type Intent,
  type MergeDeps,
  planUpgrade,
  type Revision,
  readContent,
  renderAs,
  revisionAsSeen,
  saveContent,
  withLock,
} from '@veranda/workflow';
import { withoutRenderRecord } from '../store/differences';
import { PorchStore } from '../store/porch-store';
import type { Acknowledgements } from './acknowledgements';

export interface PorchDeps extends MergeDeps {
  readonly acknowledgements: Acknowledgements;
  /** What has been worked out for each revision. */
  readonly restorations: WeakMap<Revision, Restoration>;
}

interface Restoration {
  /** The draft's files with the site's edits back in them. */
  readonly files: Files;
  /** From the draft to those. */
  readonly changes: readonly Change[];
}

/** The site's own edits that a revision lacks, if Porch made it by an upgrade: there, upstream wins every conflict. */
export async function overwrittenEdits(deps: PorchDeps, revision: Revision): Promise<readonly Change[]> {
  return (await restorationOf(deps, revision))?.changes ?? [];
}

export async function restoreEdits(deps: PorchDeps, intent: Intent): Promise<Revision> {
  const draft = await revisionAsSeen(deps, intent, 'Draft');
  const restoration = await restorationOf(deps, draft);
  if (!restoration?.changes.length) return draft;
  const message = "Restore the edits that Porch's upgrade overwrote";
  return saveContent(deps, draft, { files: restoration.files, merges: [] }, { ...intent, message });
}

async function restorationOf(deps: PorchDeps, revision: Revision): Promise<Restoration | undefined> {
  const restoration = deps.restorations.get(revision) ?? (await restore(deps, revision));
  if (restoration) deps.restorations.set(revision, restoration);
  return restoration;
}

async function restore(deps: PorchDeps, draft: Revision): Promise<Restoration | undefined> {
  const { store, settings } = draft.repository;
  const key = store instanceof PorchStore && !draft.isPublished ? await store.upgradedFrom(draft.stored) : undefined;
  const local = key && draft.repository.find(revisionName(settings.name, key));
  if (!local || !draft.upstreamLock) return undefined;
  const { files: upgraded, merges } = await readContent(draft);
  if (merges.length > 0) return undefined;

  // In these sources, local differs from the base by hand edits alone. With the draft in upstream's place, the merge
  // keeps all that the upgrade and later saves brought, and puts back each such edit that is missing.
  const { sources } = (await planUpgrade(deps, local, { ref: draft.upstreamLock.ref, strategy: 'resource-merge' }))
    .merge;
  const { files: merged } = await deps.compute(mergePackages, { ...sources, upstream: upgraded }, { prefer: 'local' });
  const files = withLock(merged, draft.upstreamLock);
  const rendered = async (of: Files): Promise<Files> => withoutRenderRecord((await renderAs(deps, draft.id, of)).files);
  return {
    files,
    changes: await deps.compute(
      diffPackages,
      await rendered(withLock(upgraded, draft.upstreamLock)),
      await rendered(files),
    ),
  };
}
