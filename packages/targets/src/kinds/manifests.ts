import {
  type Compute,
  type Files,
  folderOf,
  formatProblem,
  groupBy,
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
import { liesIn, type RepositoryLayout } from '../layout/layout';
import type { Built, Found, TargetKind } from '../target';

/** Any other folder deploys its resources as they are written. In a package, that is without those that a kustomization builds. */
export function manifestsKind(compute: Compute): TargetKind {
  return {
    name: 'manifests',
    find: findFolders,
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
        releases: [],
        problems: [],
        text: async () => text,
        findings: async () => (await compute(validatePackage, files)).map(placed),
        resources: () => compute(plainLabels, files),
      };
    },
  };
}

/** A kpt package deploys its files in the same way, as they are stored. Its overlays and charts are targets of their own. */
export function kptKind(compute: Compute): TargetKind {
  const plain = manifestsKind(compute);
  return {
    name: 'kpt',
    find(layout): Found[] {
      if (layout.packages.length === 0) return [];
      const isBuiltOtherwise = builtOtherwise(layout);
      return layout.packages.flatMap((path) => {
        const own = layout.below(path).filter((file) => !isBuiltOtherwise(file));
        const isAllOverlays =
          own.length < layout.below(path).length &&
          !own.some((file) => layout.factsOf(file).holdsResources && !file.endsWith('package-context.yaml'));
        return isAllOverlays ? [] : { path, inputs: own };
      });
    },
    // A folder that is asked for by its path is built the same whether it has a Kptfile or not.
    isAt: async () => false,
    build: plain.build,
  };
}

/** Each folder that holds resources which nothing else builds. Hidden ones belong to other tools, such as CI. */
function findFolders(layout: RepositoryLayout): Found[] {
  const [isBuiltOtherwise, packages] = [builtOtherwise(layout), new Set(layout.packages)];
  const loose = layout
    .below('')
    .filter(
      (path) =>
        layout.factsOf(path).holdsResources &&
        !/(^|\/)\./.test(path) &&
        !isBuiltOtherwise(path) &&
        !liesIn(path, packages),
    );
  return [...groupBy(loose, folderOf)].map(([path, inputs]) => ({ path, inputs }));
}

function builtOtherwise(layout: RepositoryLayout): (path: string) => boolean {
  const named = new Set([...layout.kustomizations.values()].flatMap(({ files }) => files));
  const folders = new Set([...layout.kustomizations.keys(), ...layout.charts]);
  return (path) => named.has(path) || liesIn(path, folders);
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
