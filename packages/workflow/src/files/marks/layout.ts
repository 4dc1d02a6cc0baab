import {
  baseNameOf,
  comparePaths,
  type Files,
  folderOf,
  groupBy,
  isError,
  isInside,
  isKustomizationPath,
  isListItem,
  parseYaml,
  positionOf,
  type Resource,
  readPackage,
  textOf,
  unlisted,
  type Value,
} from '@veranda/krm';
import { filesOutsideKustomize, overlaysOf, overlaysSharingBases, pathsNamed } from '@veranda/kustomize';
import { deployedAmong } from '@veranda/render';
import { LRUCache } from 'lru-cache';

/** A document, or an item of a List. */
export interface Item {
  readonly file: string;
  readonly line: number;
  /** Undefined if it cannot be parsed. */
  readonly value: Value | undefined;
  /** Which of its file's documents holds it, not counting blank ones. */
  readonly position: number;
  readonly isInList: boolean;
  /** Whether Manifests shows it. */
  readonly isDeployed: boolean;
}

/** A YAML, JSON or Jsonnet file that no kustomization accounts for, so that a GitOps tool may read it as it is. */
export interface LooseFile {
  readonly path: string;
  readonly format: 'yaml' | 'json' | 'jsonnet';
  readonly isSymlink: boolean;
  /** The folder of the Helm chart that it lies in. */
  readonly chart: string | undefined;
  readonly items: readonly Item[];
}

/** A package as Manifests reads it, in the terms in which GitOps tools find their files. */
export interface Layout {
  readonly loose: readonly LooseFile[];
  /** Whether a tool is pointed at a root that has no kustomization. If not, it builds one of `overlays`. */
  readonly isPlain: boolean;
  readonly kustomizations: readonly string[];
  /** The folders of the kustomizations that no other builds on. */
  readonly overlays: readonly string[];
  /** The overlays that cannot be deployed together. */
  readonly alternatives: readonly string[];
  /** The files that a build reads. */
  readonly kustomizeInputs: readonly string[];
  /** What kustomizations list as resources. */
  readonly listed: readonly Item[];
}

export function hasDeployed({ items }: LooseFile): boolean {
  return items.some(({ isDeployed }) => isDeployed);
}

/** A layout holds parsed values. Kept with each snapshot that the store caches, they would take several times its size. */
const recent = new LRUCache<Files, Promise<Layout>>({
  maxSize: 2_000_000,
  sizeCalculation: (_layout, files) => [...files.values()].reduce((size, { content }) => size + content.length, 1),
  memoMethod: readLayout,
});

/** For files without marks. */
export function layoutOf(files: Files): Promise<Layout> {
  return recent.memo(files);
}

async function readLayout(files: Files): Promise<Layout> {
  const [outside, overlays, alternatives, named] = await Promise.all([
    filesOutsideKustomize(files),
    overlaysOf(files),
    overlaysSharingBases(files),
    pathsNamed(files),
  ]);
  const loose = looseFilesIn(outside);
  const kustomizations = [...files.keys()].filter(isKustomizationPath).sort(comparePaths);
  const listed = [...new Set(named.resources)].flatMap((path) => {
    const text = textOf(files.get(path));
    const alone: Files = new Map(text === undefined ? [] : [[path, { content: text, mode: 'regular' }]]);
    return itemsIn(path, text ?? '', deployedAmong(readPackage(alone).resources));
  });
  return {
    loose,
    isPlain: kustomizations.length === 0 || loose.some(hasDeployed),
    kustomizations,
    overlays: overlays.filter(({ required }) => required).map(({ folder }) => folder),
    alternatives,
    kustomizeInputs: [...new Set([...kustomizations, ...named.all.filter((path) => files.has(path))])],
    listed,
  };
}

function looseFilesIn(files: Files): LooseFile[] {
  const { resources, problems } = readPackage(files);
  const deployed = groupBy(deployedAmong(resources), ({ file }) => file);
  // A file with an error blocks the draft. What it will hold once it is fixed is not known.
  const broken = new Set(problems.filter(isError).map(({ file }) => file));
  const paths = [...files.keys()].sort(comparePaths);
  const charts = paths.filter((path) => baseNameOf(path) === 'Chart.yaml').map(folderOf);
  return paths.flatMap((path): LooseFile[] => {
    const ending = /\.(ya?ml|json|jsonnet)$/.exec(path)?.[1];
    const file = files.get(path);
    if (!ending || !file || file.mode === 'submodule' || broken.has(path)) return [];
    const format = ending === 'json' || ending === 'jsonnet' ? ending : 'yaml';
    const text = format === 'jsonnet' ? undefined : textOf(file);
    const unread = { file: path, line: 1, value: undefined, position: 0, isInList: false, isDeployed: false };
    const items = text === undefined ? [unread] : itemsIn(path, text, deployed.get(path) ?? []);
    const chart = charts.filter((folder) => isInside(path, folder)).sort(comparePaths)[0];
    return items.length > 0 ? [{ path, format, isSymlink: file.mode === 'symlink', chart, items }] : [];
  });
}

function itemsIn(file: string, text: string, deployed: readonly Resource[]): Item[] {
  const starts = new Set(deployed.map(({ offset, document }) => offset + (document.root?.start ?? 0)));
  return parseYaml(text)
    .parts.filter(({ document }) => document.root ?? document.fault)
    .flatMap((part, position) =>
      unlisted(part.document).map((document) => ({
        file,
        line: positionOf({ ...part, document }, []).line,
        value: document.value,
        position,
        isInList: isListItem(document),
        isDeployed: starts.has(part.offset + (document.root?.start ?? 0)),
      })),
    );
}
