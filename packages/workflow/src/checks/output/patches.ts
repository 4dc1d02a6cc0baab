import type { Files } from '@veranda/krm';
import { type Finding, type Inspection, isConflict, type Scope, waiverNameOf } from '@veranda/kustomize';
import { fetchOptions } from '../../catalog/fetch-options';
import type { Revision } from '../../catalog/revision';
import { applyEdits, type Edits } from '../../files/edits';
import { plainFiles } from '../../files/plain-files';
import type { Waiver } from '../../records/waivers';
import { earlierStates } from './earlier-states';
import type { BuildDeps } from './manifests';
import { renderAs } from './rendering';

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
  deps: BuildDeps,
  revision: Revision,
  scope: Scope,
  edits: Edits = { files: {} },
): Promise<RevisionInspection> {
  const edited = applyEdits(plainFiles(await revision.files()), edits);
  // Proposing renders a draft. Anything else is published, and deployed, as it is stored.
  const files = revision.stored.lifecycle === 'Draft' ? (await renderAs(deps, revision.id, edited)).files : edited;
  const [{ findings, ...inspection }, waivers] = await Promise.all([
    deps.kustomize.inspect(files, { ...fetchOptions(deps), scope, earlier: () => earlierStates(revision) }),
    deps.waivers.applyingTo(revision.id),
  ]);
  const patches = findings.map((finding) => {
    const name = waiverNameOf(finding);
    const waiver = waivers.find((one) => one.function === name);
    return { finding, waiver, isOpen: isConflict(finding) && !waiver };
  });
  return { ...inspection, files, patches };
}
