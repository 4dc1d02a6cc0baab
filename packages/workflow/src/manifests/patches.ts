import type { Files } from '@veranda/krm';
import { type Finding, type Inspection, isConflict, type Scope, waiverNameOf } from '@veranda/kustomize';
import type { Revision } from '../catalog/revision';
import type { Waiver } from '../control/waivers';
import { plainFiles } from '../drafts/draft-content';
import { applyEdits, type Edits } from '../drafts/edits';
import { renderAs } from '../drafts/rendering';
import type { Services } from '../services';
import { earlierStates } from './earlier-states';
import { fetchOptions } from './fetching';

export interface PatchState {
  readonly finding: Finding;
  /** Whether it is a conflict that nobody has accepted. */
  readonly isOpen: boolean;
  /** The record that someone chose to keep it as it is. */
  readonly waiver: Waiver | undefined;
}

export interface RevisionInspection extends Omit<Inspection, 'findings'> {
  /** What kustomize was given. */
  readonly files: Files;
  readonly patches: readonly PatchState[];
}

/** Builds every overlay of a revision and judges its patches; with `edits`, as it would be after them. */
export async function inspectRevision(
  services: Services,
  revision: Revision,
  scope: Scope,
  edits: Edits = { files: {} },
): Promise<RevisionInspection> {
  const edited = applyEdits(plainFiles(await revision.files()), edits);
  // Proposing renders a draft. Anything else is published, and deployed, as it is stored.
  const files = revision.stored.lifecycle === 'Draft' ? (await renderAs(services, revision.id, edited)).files : edited;
  const [{ findings, ...inspection }, waivers] = await Promise.all([
    services.kustomize.inspect(files, { ...fetchOptions(services), scope, earlier: () => earlierStates(revision) }),
    services.waivers.applyingTo(revision.id),
  ]);
  const patches = findings.map((finding) => {
    const name = waiverNameOf(finding);
    const waiver = waivers.find((one) => one.function === name);
    return { finding, waiver, isOpen: isConflict(finding) && !waiver };
  });
  return { ...inspection, files, patches };
}
