import { type Files, formatProblem, isError, KPTFILE, VerandaError } from '@veranda/krm';
import { type Build, hasKustomization, type Overlay, overlaysOf, treeOf } from '@veranda/kustomize';
import { deployableOutput } from '@veranda/render';
import type { Revision } from '../catalog/revision';
import { plainFiles } from '../drafts/draft-content';
import { renderAs } from '../drafts/rendering';
import type { Services } from '../services';
import { deployableBuild } from './deployable-build';
import { fetchOptions } from './fetching';

export interface Manifests extends Build {
  readonly notes: readonly string[];
}

export interface BuildReport {
  readonly overlays: readonly Overlay[];
  /** The folder that was built. The package's root is the empty string. */
  readonly folder: string;
  readonly outcome: Manifests | VerandaError;
}

/** Builds one folder of a revision: by default the root, or the first overlay if only folders have kustomizations. */
export async function manifestsOf(services: Services, revision: Revision, asked?: string): Promise<BuildReport> {
  const files = plainFiles(await revision.files());
  const overlays = await overlaysOf(files);
  const folder = asked ?? (overlays.some((overlay) => overlay.folder === '') ? '' : (overlays[0]?.folder ?? ''));
  if (folder !== '' && !overlays.some((overlay) => overlay.folder === folder)) {
    throw new VerandaError('not-found', 'no-such-overlay', `${revision.label} has no kustomization in "${folder}".`);
  }
  return { overlays, folder, outcome: await outcomeOf(services, revision, files, folder) };
}

/** For whoever applies the answer unseen: it neither guesses an overlay nor gives a failure as data. */
export async function onlyManifestsOf(services: Services, revision: Revision, asked?: string): Promise<Manifests> {
  const { overlays, folder, outcome } = await manifestsOf(services, revision, asked);
  const choices = overlays.filter(({ required }) => required).map((overlay) => overlay.folder);
  if (asked === undefined && folder !== '' && choices.length > 1) {
    const message = `${revision.label} has several overlays. Name one with ?overlay=: ${choices.join(', ')}.`;
    throw new VerandaError('invalid', 'several-overlays', message);
  }
  if (outcome instanceof VerandaError) throw outcome;
  return outcome;
}

/** Asks the hosts of one overlay's remote bases again, in case a tag was moved. */
export async function fetchBasesAgain(services: Services, revision: Revision, folder: string): Promise<void> {
  const { files } = await renderAs(services, revision.id, plainFiles(await revision.files()));
  await services.kustomize.build(treeOf(files), folder, { ...fetchOptions(services), refresh: true });
}

/** What one folder of `files` builds to when they are a revision's, or why it builds to nothing. */
export function outcomeOf(
  services: Services,
  revision: Revision,
  files: Files,
  folder: string,
): Promise<Manifests | VerandaError> {
  return build(services, revision, files, folder).catch((error: unknown) =>
    error instanceof VerandaError ? error : Promise.reject(error),
  );
}

async function build(services: Services, revision: Revision, input: Files, folder: string): Promise<Manifests> {
  // An upstream folder need not be a package.
  const { status, files, problems, waivers } = input.has(KPTFILE)
    ? await renderAs(services, revision.id, input)
    : { status: 'clean', files: input, problems: [], waivers: [] };
  if (status !== 'clean') {
    throw new VerandaError('invalid', `render-${status}`, problems.filter(isError).map(formatProblem).join('\n'));
  }
  const notes = waivers.map((waiver) => `${waiver.function} is waived, so its work is missing.`);
  const tree = treeOf(files);
  if (!(await hasKustomization(tree, folder))) return { text: deployableOutput(files).text, remotes: [], notes };
  const { text, remotes } = await services.kustomize.build(tree, folder, fetchOptions(services));
  return { text: deployableBuild(text), remotes, notes };
}
