import {
  comparePaths,
  type Files,
  folderOf,
  groupBy,
  isInside,
  isKustomizationPath,
  joinPaths,
  VerandaError,
} from '@veranda/krm';
import { isAddress } from '../sources/spelling';
import { type Kustomization, readKustomization } from './kustomization';
import { isInline, KUSTOMIZATION_FIELDS, referencesIn, splitSource } from './references';
import { leavesRoot, realPath, type Tree, treeOf } from './tree';

export interface Overlay {
  /** The package's root is the empty string. */
  readonly folder: string;
  /** Whether no other kustomization builds on it. Only these must build: a base may need its overlay to be whole. */
  readonly required: boolean;
}

interface Outline {
  readonly folder: string;
  readonly isComponent: boolean;
  /** The paths that it names, from the package's root. */
  readonly uses: readonly string[];
  /** Those of them whose resources go into its output. */
  readonly resources: readonly string[];
  readonly addresses: readonly string[];
}

/** The folders that kustomize can be asked to build, those that must build first. A component is never one. */
export async function overlaysOf(files: Files): Promise<Overlay[]> {
  return topsAmong(await outlinesOf(files)).sort(
    (a, b) => Number(b.required) - Number(a.required) || comparePaths(a.folder, b.folder),
  );
}

export function topsAmong(outlines: readonly Pick<Outline, 'folder' | 'isComponent' | 'uses'>[]): Overlay[] {
  const uses = new Map(outlines.map(({ folder, uses }) => [folder, uses]));
  const candidates = outlines.filter(({ isComponent }) => !isComponent).map(({ folder }) => folder);
  const named = new Set(outlines.flatMap(({ uses }) => uses));
  const reached = new Set(outlines.map(({ folder }) => folder).filter((folder) => !named.has(folder)));
  for (const folder of reached) for (const path of uses.get(folder) ?? []) reached.add(path);
  // Folders that only name each other are a cycle, which must not pass for a set of bases.
  return candidates.map((folder) => ({ folder, required: !named.has(folder) || !reached.has(folder) }));
}

/** The files that lie in no kustomization's folder, and that none names. */
export async function filesOutsideKustomize(files: Files): Promise<Files> {
  const outlines = await outlinesOf(files);
  const named = new Set(outlines.flatMap(({ uses }) => uses));
  return new Map(
    [...files].filter(([path]) => !named.has(path) && !outlines.some(({ folder }) => isInside(path, folder))),
  );
}

/** The paths that kustomizations name, from the package's root: all of them, and those that are listed as resources. */
export async function pathsNamed(files: Files): Promise<{ all: string[]; resources: string[] }> {
  const outlines = await outlinesOf(files);
  return { all: outlines.flatMap(({ uses }) => uses), resources: outlines.flatMap(({ resources }) => resources) };
}

/** The overlays that build on a base which another builds on too, as `dev` and `prod` do. */
export async function overlaysSharingBases(files: Files): Promise<string[]> {
  const outlines = new Map((await outlinesOf(files)).map((outline) => [outline.folder, outline]));
  const basesOf = (folder: string): string[] => {
    const reached = new Set([folder]);
    for (const at of reached) {
      const { uses = [], addresses = [] } = outlines.get(at) ?? {};
      const bases = uses.filter((path) => outlines.get(path)?.isComponent === false);
      // Overlays of one remote base may pin different refs.
      for (const base of [...bases, ...addresses.map((address) => address.replace(/\?.*/, ''))]) reached.add(base);
    }
    return [...reached].slice(1);
  };
  const overlays = (await overlaysOf(files)).filter(({ required }) => required);
  const pairs = overlays.flatMap(({ folder }) => basesOf(folder).map((base) => ({ folder, base })));
  const shared = [...groupBy(pairs, ({ base }) => base).values()].filter((users) => users.length > 1);
  return [...new Set(shared.flat().map(({ folder }) => folder))];
}

/** The paths outside the package that its kustomizations name; each starts with `..`. */
export async function pathsOutside(files: Files): Promise<string[]> {
  return [...new Set((await outlinesOf(files)).flatMap(({ uses }) => uses.filter(leavesRoot)))];
}

/** The addresses of the remote bases and files that the package itself names. */
export async function addressesIn(files: Files): Promise<string[]> {
  return (await outlinesOf(files)).flatMap(({ addresses }) => addresses);
}

export async function isNamedByKustomization(files: Files, path: string): Promise<boolean> {
  return (await outlinesOf(files)).some(({ uses }) => uses.includes(path));
}

function outlinesOf(files: Files): Promise<Outline[]> {
  const tree = treeOf(files);
  const folders = new Set([...files.keys()].filter(isKustomizationPath).map(folderOf));
  return Promise.all([...folders].map((folder) => outlineOf(tree, folder)));
}

async function outlineOf(tree: Tree, folder: string): Promise<Outline> {
  const { value } = await orElse<Pick<Kustomization, 'value'>>(readKustomization(tree, folder), { value: {} });
  const named = referencesIn(value, KUSTOMIZATION_FIELDS)
    .filter((reference) => !isInline(reference))
    .map((reference) => ({ role: reference.role, location: splitSource(reference).location }));
  const local = named.filter(({ location }) => !isAddress(location));
  const uses = await Promise.all(
    local.map(({ location }) => orElse(realPath(tree, folder, location), joinPaths(folder, location))),
  );
  return {
    folder,
    isComponent: value.kind === 'Component',
    uses,
    resources: uses.filter((_path, index) => local[index]?.role === 'base'),
    addresses: named.map(({ location }) => location).filter(isAddress),
  };
}

/** What is wrong with a kustomization is for its build to say. */
function orElse<T>(work: Promise<T>, fallback: T): Promise<T> {
  return work.catch((error: unknown) => (error instanceof VerandaError ? fallback : Promise.reject(error)));
}
