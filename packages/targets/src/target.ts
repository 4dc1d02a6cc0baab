import type { Release, Rendered } from '@veranda/helm';
import { type Files, isInside, type Problem, relativeTo, type ValueMap } from '@veranda/krm';
import { type Build, type BuildOptions, type FetchOptions, type Tree, treeOf } from '@veranda/kustomize';
import type { OutputFinding } from '@veranda/render';
import type { Snapshot } from '@veranda/store';
import type { Repatch } from './declared/unmatched-patches';
import type { RepositoryLayout } from './layout/layout';
import type { Made, TargetOutput } from './output/output';

/** The files around a target: a package, this machine's disk, or a repository. */
export interface Source {
  readonly tree: Tree;
  /** All that lies in a folder, by paths from there. */
  read(folder: string): Promise<Files>;
}

export function sourceOf(files: Files): Source {
  const within = (folder: string): Files =>
    new Map([...files].flatMap(([path, file]) => (isInside(path, folder) ? [[relativeTo(path, folder), file]] : [])));
  return { tree: treeOf(files), read: async (folder) => (folder === '' ? files : within(folder)) };
}

export interface TargetOptions extends BuildOptions {
  /** Also looks for patches that fail or match nothing, which may take one more build. */
  readonly checksPatches?: boolean;
  /** For a folder that is built by itself: nothing else will build its kustomizations or judge its Kptfiles. */
  readonly standsAlone?: boolean;
  /** For a chart: a values file, from its folder. */
  readonly valuesFile?: string | undefined;
}

/** What a folder deploys. Reading the output takes time, so each view of it is worked out when it is asked for. */
export interface Built extends Pick<Build, 'remotes' | 'releases'> {
  /** What did not stop the build, placed by the paths of the source. */
  readonly problems: readonly Problem[];
  text(): Promise<string>;
  /** A second build, if a chart makes up values. */
  again?(): Promise<string | undefined>;
  /** What is wrong with the output, placed the same way. */
  findings(): Promise<readonly OutputFinding[]>;
  /** Each as `Kind/name`. */
  resources(): Promise<readonly string[]>;
}

/** A folder that is deployed by itself. */
export interface Found {
  readonly path: string;
  readonly valuesFile?: string | undefined;
  /** The files that decide its output, the outermost first. */
  readonly inputs: readonly string[];
}

/** One way to turn a folder into manifests. A failure is thrown, with any located causes as `details.problems`. */
export interface TargetKind {
  readonly name: Target['kind'];
  find(layout: RepositoryLayout): Found[];
  isAt(source: Source, folder: string): Promise<boolean>;
  build(source: Source, folder: string, options: TargetOptions): Promise<Built>;
}

/** A Flux or Argo CD object that deploys a target. */
export interface Deployment {
  readonly tool: 'flux' | 'argo-cd';
  readonly name: string;
  readonly cluster: string;
}

/** Something that is deployed by itself, in one state of its repository. */
export interface Target extends Found {
  /** Its path. After `#` comes its values file, or the object that declares it. */
  readonly name: string;
  readonly kind: 'kpt' | 'kustomize' | 'helm' | 'manifests' | DeclaredKind;
  /** Equal for two states in which it builds the same, unless something that it fetches has moved. */
  digest(): string;
  /** The object that declares it, and the target that deploys this object. */
  readonly declaration?: { readonly object: ValueMap; readonly by: Target } | undefined;
  build(): Promise<TargetOutput>;
  /** Renders one of its charts in another way. */
  render(release: Release): Promise<Rendered>;
  /** The kustomize patches of the object that declares it. */
  readonly patches?: readonly ValueMap[] | undefined;
  /** The same target, as another version of its object would declare it. */
  readonly redeclared?: (object: ValueMap) => Promise<Target | undefined>;
  /** Builds it with other patches in their place. Only for a target whose own build gave a text. */
  readonly buildWith?: (repatch: Repatch) => Promise<Made>;
}

export type DeclaredKind = 'flux-kustomization' | 'flux-helm-release' | 'argo-application' | 'argo-application-set';

/** A target, and those through which it is declared. */
export function lineOf(target: Target): Target[] {
  return [target, ...(target.declaration ? lineOf(target.declaration.by) : [])];
}

/** A repository, as far as finding and building its targets goes. */
export interface Setting {
  /** Only the targets in this folder count. Their inputs may lie anywhere. */
  readonly directory: string;
  /** The addresses by which an object may name the repository itself. The first is fetched for another ref. */
  readonly urls: readonly string[];
  /** The branches for which the files in hand stand. */
  readonly branches: readonly string[];
  readonly fetching: FetchOptions;
  /** Whoever may share builds that fetched something has the same one. Undefined shares with nobody. */
  readonly audience: string | undefined;
  /** Refuses files of the repository that may not be read. */
  readonly checkInputs?: ((paths: readonly string[], snapshot: Snapshot) => Promise<void>) | undefined;
  /** Argo CD's cluster Secrets in connected clusters. */
  readonly clusterSecrets?: (() => Promise<readonly ValueMap[]>) | undefined;
}
