import {
  fingerprint,
  isInside,
  joinPaths,
  once,
  relativeTo,
  type Value,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import type { Made } from '../output/output';
import type { DeclaredKind, Target } from '../target';
import { digestOfInputs, type TargetIndex } from '../target-index';
import type { Place, View } from './places';
import { AS_WRITTEN, type Repatch } from './unmatched-patches';

/** An object of Flux or Argo CD, and the target that deploys it. */
export type Declaration = NonNullable<Target['declaration']>;

/** Files of a source that a target reads. */
export interface Reading {
  readonly place: Place;
  paths(view: View): readonly string[] | Promise<readonly string[]>;
}

/** How to build what an object declares. */
export interface Recipe {
  readonly kind: DeclaredKind;
  /** The folder that it builds, in the first of its sources. */
  readonly path?: string | undefined;
  readonly readings: readonly Reading[];
  /** All else that decides the output. */
  readonly spec: Value;
  /** Whether it builds the folder just as that is, so that it may be the folder's own target. */
  readonly isPlain?: boolean;
  /** Whether not even its files are known. */
  readonly isUnbuildable?: boolean;
  /** The kustomize patches that its object holds. */
  readonly patches?: readonly ValueMap[];
  make(repatch: Repatch): Promise<Made>;
}

export async function declaredTarget(
  index: TargetIndex,
  name: string,
  declaration: Declaration,
  recipe: Recipe,
): Promise<Target> {
  const { kind, readings, spec } = recipe;
  const own = await Promise.all(
    readings.map(async ({ place: { own: view }, paths }) => {
      // What is wrong with a source is for its build to say.
      const found = view ? await Promise.resolve(paths(view)).catch(orNone) : [];
      return found.flatMap((path) =>
        view?.layout.snapshot.has(path) ? { path, origin: view.originOf(path) ?? path } : [],
      );
    }),
  );
  const inputs = [...new Set(own.flat().map(({ origin }) => origin))];
  const more = (): string[] => [
    kind,
    fingerprint(spec),
    ...readings.map(({ place }) => place.key),
    own
      .flat()
      .map(({ path }) => path)
      .join('\0'),
  ];
  const digest = once(() => digestOfInputs(index.layout.snapshot, inputs, more()));

  const others = readings.filter(({ place }) => !place.own);
  const make = async (): Promise<Made> => {
    for (const { place, paths } of others) {
      const view = await place.open();
      await view.check?.(await paths(view));
    }
    return { ...(await recipe.make(AS_WRITTEN)), isRemote: others.length > 0 };
  };
  const path = ownFolderOf(recipe, own[0] ?? []) ?? declaration.by.path;
  return {
    name,
    kind,
    path,
    inputs,
    digest,
    declaration,
    build: () => index.outputOf(digest(), inputs, make),
    render: (release) => index.builder.kustomize.helm.render(release),
    patches: recipe.patches,
    buildWith: recipe.make,
  };
}

/** An artifact may hold the folder under another name, which one of its files tells. */
function ownFolderOf(
  { path, readings: [first] }: Recipe,
  files: readonly { path: string; origin: string }[],
): string | undefined {
  if (path === undefined || !first?.place.own) return undefined;
  const file = files.find((it) => isInside(it.path, path));
  const tail = file ? relativeTo(file.path, path) : '';
  return file && `/${file.origin}`.endsWith(`/${tail}`) ? joinPaths(file.origin.slice(0, -tail.length)) : path;
}

function orNone(error: unknown): string[] {
  if (error instanceof VerandaError) return [];
  throw error;
}

/** For an object of which nothing can be built. */
export function unbuildable(kind: DeclaredKind, spec: Value, error: VerandaError): Recipe {
  return { kind, readings: [], isUnbuildable: true, spec: [spec, error.message], make: () => Promise.reject(error) };
}
