import { createHash } from 'node:crypto';
import {
  type Compute,
  type Files,
  filesFromTexts,
  identityLabel,
  identityOf,
  type Problem,
  VerandaError,
} from '@veranda/krm';
import {
  type Build,
  hasKustomization,
  type Kustomize,
  type Finding as PatchFinding,
  placeOf,
  topsAmong,
} from '@veranda/kustomize';
import { builtResources, deployableOutput, type OutputFinding, validateBuild } from '@veranda/render';
import { LRUCache } from 'lru-cache';
import type { Built, TargetKind } from '../target';

/** A folder with a kustomization. It is a target if no other builds on it. */
export function kustomizeKind(kustomize: Kustomize, compute: Compute): TargetKind {
  // Each check of a revision builds it again, from the cache, and need not read the output again.
  const validated = new LRUCache<string, readonly OutputFinding[]>({
    maxSize: 50_000,
    sizeCalculation: (findings) => findings.length + 1,
  });
  const findingsIn = async (text: string, inputs: Files): Promise<readonly OutputFinding[]> => {
    const hash = createHash('sha256').update(text);
    for (const [path, { content }] of inputs) hash.update(`\0${path}\0${content.length}\0`).update(content);
    const key = hash.digest('base64');
    const findings = validated.get(key) ?? (await compute(findingsInBuild, text, inputs));
    validated.set(key, findings);
    return findings;
  };
  return {
    name: 'kustomize',
    find: (layout) =>
      topsAmong([...layout.kustomizations.values()])
        .filter(({ required }) => required)
        .map(({ folder }) => ({ path: folder, inputs: layout.inputsOf(folder) })),
    isAt: ({ tree }, folder) => hasKustomization(tree, folder),
    async build({ tree }, folder, { checksPatches, ...options }): Promise<Built> {
      const { text, again, inputs, remotes, releases, problems } = checksPatches
        ? await checked(kustomize, tree, folder, options)
        : { ...(await kustomize.build(tree, folder, options)), problems: [] };
      return {
        remotes,
        releases,
        problems,
        again: async () => again && compute(deployableBuild, again),
        text: () => compute(deployableBuild, text),
        findings: () => findingsIn(text, inputs),
        resources: () => compute(builtLabels, text),
      };
    },
  };
}

async function checked(
  kustomize: Kustomize,
  ...request: Parameters<Kustomize['buildChecked']>
): Promise<Build & { inputs: Files; problems: Problem[] }> {
  const { text, failure, conflicts, ...build } = await kustomize.buildChecked(...request);
  const problems = conflicts.map((conflict) =>
    patchProblem(conflict, conflict.error === undefined ? 'warning' : 'error'),
  );
  if (text !== undefined) return { ...build, text, problems };
  const message = !failure || failure.byPatch ? 'The build failed.' : failure.message;
  throw new VerandaError('invalid', 'build-failed', message, { problems });
}

export function patchProblem(patch: PatchFinding, severity: Problem['severity']): Problem {
  const { file, line } = placeOf(patch);
  return { code: 'patch-conflict', severity, file, line, message: `${patch.summary}.` };
}

const MENTIONS_TOOLS = /kpt\.dev|config\.(kubernetes|k8s)\.io\//;

/** What kustomize printed, in its order, without what only kpt should see. */
export function deployableBuild(built: string): string {
  return built
    .split(/^---\n/m)
    .map((text) => (MENTIONS_TOOLS.test(text) ? deployableOutput(filesFromTexts({ 'built.yaml': text })).text : text))
    .filter((text) => text !== '')
    .join('---\n');
}

export function builtLabels(built: string): string[] {
  return builtResources(built).map((value) => identityLabel(identityOf(value)));
}

export function findingsInBuild(built: string, inputs: Files): OutputFinding[] {
  return validateBuild(deployableBuild(built), inputs);
}
