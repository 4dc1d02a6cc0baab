import { type Files, VerandaError } from '@veranda/krm';
import { type Kustomize, type Overlay, overlaysOf } from '@veranda/kustomize';
import { type Builder, deployableFolders, type PackageBuild } from '@veranda/targets';
import { fetchOptions } from '../../catalog/fetch-options';
import type { Reader } from '../../catalog/reader';
import type { Revision } from '../../catalog/revision';
import { plainFiles } from '../../files/plain-files';
import { renderNotes } from './render-notes';
import type { RenderDeps } from './rendering';

/** What building a package takes. A remote base is fetched for the reader. */
export interface BuildDeps extends RenderDeps {
  readonly reader: Reader;
  readonly builder: Builder;
  readonly kustomize: Kustomize;
}

export interface Manifests extends PackageBuild {
  readonly notes: readonly string[];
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
  const files = plainFiles(await revision.files());
  const overlays = await deps.compute(deployableFolders, files);
  const folder = asked ?? (overlays.some((overlay) => overlay.folder === '') ? '' : (overlays[0]?.folder ?? ''));
  if (folder !== '' && !overlays.some((overlay) => overlay.folder === folder)) {
    throw new VerandaError('not-found', 'no-such-overlay', `${revision.label} has no kustomization in "${folder}".`);
  }
  const [output, notes] = await Promise.all([outputOf(deps, files, folder), renderNotes(deps, revision, files)]);
  if (output instanceof VerandaError) return { overlays, folder, outcome: output };
  if (output.alternatives.length > 0)
    notes.push(`These overlays are alternatives, and are left out here: ${output.alternatives.join(', ')}.`);
  return { overlays, folder, outcome: { ...output, notes } };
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
  return { ...outcome, folder };
}

/** Asks the hosts of one overlay's remote bases again, in case a tag was moved. */
export async function fetchBasesAgain(
  deps: Pick<BuildDeps, 'builder' | 'catalog' | 'reader'>,
  revision: Revision,
  folder: string,
): Promise<void> {
  await deps.builder.buildInPackage(plainFiles(await revision.files()), folder, {
    ...fetchOptions(deps),
    refresh: true,
  });
}

/** What one folder of `files` deploys, or why that cannot be told. A folder that they lack deploys nothing. */
export async function outputOf(
  deps: Pick<BuildDeps, 'builder' | 'catalog' | 'reader'>,
  files: Files,
  folder: string,
): Promise<PackageBuild | VerandaError> {
  if (folder !== '' && !(await overlaysOf(files)).some((overlay) => overlay.folder === folder))
    return { text: '', remotes: [], alternatives: [] };
  return deps.builder
    .buildInPackage(files, folder, fetchOptions(deps))
    .catch((error: unknown) => (error instanceof VerandaError ? error : Promise.reject(error)));
}
