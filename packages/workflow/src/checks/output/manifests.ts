import { CHART_FILE, type Files, joinPaths, VerandaError } from '@veranda/krm';
import { type Overlay, overlaysOf } from '@veranda/kustomize';
import { deployableFolders, INCOMPLETE, incomplete, type PackageBuild } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import { plainFiles } from '../../files/plain-files';
import { indexOfRevision, type TargetDeps, targetNamed } from '../../targets/indexes';
import { renderNotes } from './render-notes';
import type { RenderDeps } from './rendering';

/** What building a package takes. A remote base is fetched for the reader. */
export interface BuildDeps extends RenderDeps, TargetDeps {}

export interface Manifests extends PackageBuild {
  readonly notes: readonly string[];
  /** Why the text lacks something. */
  readonly gap?: string | undefined;
}

export interface BuildReport {
  readonly overlays: readonly Overlay[];
  /** The folder that was built. The package's root is the empty string. */
  readonly folder: string;
  readonly outcome: Manifests | VerandaError;
}

/**
 * Builds one folder of a revision as it is stored, since GitOps tools run no pipeline. By default that is the root, or
 * the first overlay if the root deploys nothing of its own.
 */
export async function manifestsOf(deps: BuildDeps, revision: Revision, asked?: string): Promise<BuildReport> {
  if (revision.isPlain) return targetManifests(deps, revision, asked);
  const files = plainFiles(await revision.files());
  const overlays = await deps.compute(deployableFolders, files);
  const folder = asked ?? (overlays.some((overlay) => overlay.folder === '') ? '' : (overlays[0]?.folder ?? ''));
  if (folder !== '' && !overlays.some((overlay) => overlay.folder === folder)) {
    throw new VerandaError('not-found', 'no-such-overlay', `${revision.label} has no kustomization in "${folder}".`);
  }
  const [output, notes] = await Promise.all([
    outputOf(deps, revision, files, folder),
    renderNotes(deps, revision, files),
  ]);
  if (output instanceof VerandaError) return { overlays, folder, outcome: output };
  if (output.alternatives.length > 0)
    notes.push(`These overlays are alternatives, and are left out here: ${output.alternatives.join(', ')}.`);
  return { overlays, folder, outcome: { ...output, notes } };
}

/** In a plain package, each target stands in for an overlay. */
async function targetManifests(deps: BuildDeps, revision: Revision, asked: string | undefined): Promise<BuildReport> {
  const targets = await (await indexOfRevision(deps, revision)).all();
  const overlays = targets.map(({ name }) => ({ folder: name === '.' ? '' : name, required: true }));
  const folder = asked ?? overlays[0]?.folder ?? '';
  const { status, reason = '', text, manifests, remotes } = await targetNamed(targets, folder || '.', revision).build();
  if (text === undefined || manifests === undefined) {
    return {
      overlays,
      folder,
      outcome: new VerandaError('invalid', status === 'failed' ? 'build-failed' : INCOMPLETE, reason),
    };
  }
  const notes = reason ? [`This is incomplete. ${reason}`] : [];
  return {
    overlays,
    folder,
    outcome: { text: manifests, comparable: text, remotes, alternatives: [], notes, gap: reason },
  };
}

/** For whoever applies the answer unseen: it neither guesses an overlay nor gives a failure as data. */
export async function onlyManifestsOf(
  deps: BuildDeps,
  revision: Revision,
  asked?: string,
): Promise<Manifests & { readonly folder: string }> {
  const { overlays, folder, outcome } = await manifestsOf(deps, revision, asked);
  const choices = overlays.filter(({ required }) => required).map((overlay) => overlay.folder || '.');
  const isPartial = folder !== '' || (!(outcome instanceof VerandaError) && outcome.alternatives.length > 0);
  if (asked === undefined && isPartial && choices.length > 1) {
    const message = `${revision.label} has several overlays. Name one with ?overlay=: ${choices.join(', ')}.`;
    throw new VerandaError('invalid', 'several-overlays', message);
  }
  if (outcome instanceof VerandaError) throw outcome;
  if (outcome.gap) throw incomplete(outcome.gap);
  return { ...outcome, folder };
}

/** Asks the hosts of one overlay's remote bases again, in case a tag was moved. */
export async function fetchBasesAgain(deps: BuildDeps, revision: Revision, folder: string): Promise<void> {
  if (revision.isPlain)
    return void (await targetNamed(
      await (await indexOfRevision(deps, revision, { refresh: true })).all(),
      folder || '.',
      revision,
    ).build());
  const { builder, fetching } = deps.builders.toolsFor(deps, revision);
  await builder.buildInPackage(plainFiles(await revision.files()), folder, { ...fetching, refresh: true });
}

/** What one folder of `files` deploys, or why that cannot be told. A folder that they lack deploys nothing. */
export async function outputOf(
  deps: BuildDeps,
  revision: Revision,
  files: Files,
  folder: string,
): Promise<PackageBuild | VerandaError> {
  if (
    folder !== '' &&
    !files.has(joinPaths(folder, CHART_FILE)) &&
    !(await overlaysOf(files)).some((overlay) => overlay.folder === folder)
  )
    return { text: '', comparable: '', remotes: [], alternatives: [] };
  const { builder, fetching } = deps.builders.toolsFor(deps, revision);
  return builder
    .buildInPackage(files, folder, fetching)
    .catch((error: unknown) => (error instanceof VerandaError ? error : Promise.reject(error)));
}
