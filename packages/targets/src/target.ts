import { type Files, isInside, type Problem, relativeTo } from '@veranda/krm';
import { type Build, type BuildOptions, type Tree, treeOf } from '@veranda/kustomize';
import type { OutputFinding } from '@veranda/render';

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
}

/** What a target deploys. Reading the output takes time, so each view of it is worked out when it is asked for. */
export interface Built {
  readonly remotes: Build['remotes'];
  /** What did not stop the build, placed by the paths of the source. */
  readonly problems: readonly Problem[];
  text(): Promise<string>;
  /** What is wrong with the output, placed the same way. */
  findings(): Promise<readonly OutputFinding[]>;
  /** Each as `Kind/name`. */
  resources(): Promise<readonly string[]>;
}

/** One way to turn a folder into manifests. A failure is thrown, with any located causes as `details.problems`. */
export interface TargetKind {
  isAt(source: Source, folder: string): Promise<boolean>;
  build(source: Source, folder: string, options: TargetOptions): Promise<Built>;
}
