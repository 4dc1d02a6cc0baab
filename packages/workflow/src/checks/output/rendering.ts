import { type Files, KPTFILE } from '@veranda/krm';
import type { Renderer, RenderResult, RenderStep } from '@veranda/render';
import type { StoredRevision } from '@veranda/store';
import type { ComputeDeps } from '../../basics/dependencies';
import { type CatalogDeps, repositoryOf } from '../../catalog/catalog';
import { findStoredSecrets } from '../../catalog/revision-secrets';
import { GIT_TRAITS } from '../../catalog/store-traits';
import type { Waiver, Waivers } from '../../records/waivers';
import { NO_SECRETS } from '../../secrets/find-secrets';
import { Secrets } from '../../secrets/secrets';

/** What rendering as a revision takes. */
export interface RenderDeps extends CatalogDeps, ComputeDeps {
  readonly render: Renderer;
  readonly waivers: Waivers;
}

export interface WaivedRender extends RenderResult {
  /** Those that this render relied on. */
  readonly waivers: readonly Waiver[];
  /** The functions that cannot run here, and that the store runs when it is given the files. */
  readonly leftToStore: readonly string[];
}

/** The plain package has no pipeline. */
const UNRENDERED = { status: 'clean', problems: [], steps: [], origins: [], waivers: [], leftToStore: [] } as const;

const NOT_RUN = {
  code: 'untrusted',
  severity: 'error',
  message: 'The pipeline of a change from a fork is not run.',
  file: KPTFILE,
  line: 1,
} as const;

/** No function runs for untrusted files. They belong to the plain package, so a Kptfile among them is not its own. */
export function rendererFor({ render }: RenderDeps, stored: Pick<StoredRevision, 'isUntrusted'> = {}): Renderer {
  if (!stored.isUntrusted) return render;
  return async (files) => ({ status: 'incomplete', files, problems: [NOT_RUN], steps: [], origins: [] });
}

/** Renders files as those of a revision, which decides the waivers that apply. */
export async function renderAs(
  deps: RenderDeps,
  revisionId: string,
  files: Files,
  explain = false,
): Promise<WaivedRender> {
  if (!files.has(KPTFILE) && deps.catalog.find(repositoryOf(revisionId))?.plain) return { ...UNRENDERED, files };
  const waivers = await deps.waivers.applyingTo(revisionId);
  const accepted = waivers.map((waiver) => waiver.function);
  const render = rendererFor(deps, deps.catalog.findRevision(revisionId)?.stored);
  const own = await render(files, { explain, waived: accepted });
  const { traits = GIT_TRAITS } = deps.catalog.find(repositoryOf(revisionId)) ?? {};
  const log = `Veranda cannot run this function. ${traits.name} runs it at each save, and its result counts.`;
  // What such a store cannot run either fails there.
  const leftToStore = traits.rendersOnSave ? [...new Set(functionsThat('unavailable', own))] : [];
  const result = leftToStore.length > 0 ? await render(files, { explain, waived: [...accepted, ...leftToStore] }) : own;
  const waived = new Set(functionsThat('waived', result));
  return {
    ...result,
    problems: await withoutQuotedSecrets(deps, files, result),
    steps: result.steps.map((step) => (leftToStore.includes(step.function) ? { ...step, log } : step)),
    waivers: waivers.filter((waiver) => waived.has(waiver.function)),
    leftToStore,
  };
}

/** A function may quote what it was given, and its words go on into checks, lists and the records of jobs. */
async function withoutQuotedSecrets(
  { compute }: ComputeDeps,
  input: Files,
  { problems, files }: RenderResult,
): Promise<RenderResult['problems']> {
  if (problems.length === 0) return problems;
  const secrets = new Secrets(await compute(findStoredSecrets, [input, files], NO_SECRETS));
  return problems.map((problem) => ({ ...problem, message: secrets.message(problem.message) }));
}

function functionsThat(outcome: RenderStep['outcome'], { steps }: RenderResult): string[] {
  return steps.filter((step) => step.outcome === outcome).map((step) => step.function);
}
