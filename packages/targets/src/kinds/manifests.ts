import {
  type Compute,
  type Files,
  formatProblem,
  identityLabel,
  identityOf,
  isError,
  isKptfilePath,
  joinPaths,
  type Problem,
  readPackage,
  VerandaError,
} from '@veranda/krm';
import { filesOutsideKustomize } from '@veranda/kustomize';
import { deployableOutput, plainResources, validatePackage } from '@veranda/render';
import type { Built, TargetKind } from '../target';

/** Any other folder deploys its resources as they are written. In a package, that is without those that a kustomization builds. */
export function manifestsKind(compute: Compute): TargetKind {
  return {
    isAt: async () => true,
    async build(source, folder, { standsAlone = false }): Promise<Built> {
      const files = await source.read(folder);
      const { text, faults } = await compute(
        plainManifests,
        standsAlone ? files : await filesOutsideKustomize(files),
        standsAlone,
      );
      const placed = <T extends Problem>(found: T): T => ({ ...found, file: joinPaths(folder, found.file) });
      if (faults.length > 0) {
        const problems = faults.map(placed);
        throw new VerandaError('invalid', 'bad-manifests', problems.map(formatProblem).join('\n'), { problems });
      }
      return {
        remotes: [],
        problems: [],
        text: async () => text,
        findings: async () => (await compute(validatePackage, files)).map(placed),
        resources: () => compute(plainLabels, files),
      };
    },
  };
}

/** A file that cannot be read would otherwise look like one that deploys nothing. */
export function plainManifests(files: Files, withKptfiles: boolean): { text: string; faults: Problem[] } {
  const faults = readPackage(files).problems.filter(
    (problem) => isError(problem) && (withKptfiles || !isKptfilePath(problem.file)),
  );
  return { text: faults.length > 0 ? '' : deployableOutput(files).text, faults };
}

export function plainLabels(files: Files): string[] {
  return plainResources(files).map(({ value }) => identityLabel(identityOf(value)));
}
