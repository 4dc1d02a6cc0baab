import { fingerprint, identityOf, isKustomizationPath, joinPaths, listAt, stringAt, type ValueMap } from '@veranda/krm';
import { builtResources } from '@veranda/render';
import { differingPaths } from '@veranda/store';
import type { TargetIndex } from '../target-index';
import { valuesIn } from '../values/values';

export const SET_KIND = 'ApplicationSet';

/** A word that is no key, with the punctuation of a path. */
const WORD = /[\p{L}\p{N}_.$@+~/-]+(?![\p{L}\p{N}_.$@+~/-]|["']?:\s)/gu;
/** These can make a path whose start is not written out, or copy one from any resource. */
const OPAQUE =
  /fluxcd\.io\/|\.Values\b|goTemplate|\b(git|replacements|vars)["']?:|\.\.\/|(path|value)["']?: *["']?(\.\/?|\/)["']?\s/;
/** Any of Argo CD's Secrets but those that only sign in to a repository. */
const MAY_BE_CLUSTER = /secret-type(?!["']?: *["']?repo)/;

/** What a change concerns among the files that declare targets. */
export interface Concern {
  /** The folders with one of these inputs must be built. */
  readonly files: ReadonlySet<string>;
  /** These must be built as they are. */
  readonly whole: ReadonlySet<string>;
  /** The files of the sets that can be left out, with those sets. */
  readonly dropped: ReadonlyMap<string, readonly ValueMap[]>;
}

/**
 * An object can point at a folder only if the start of that path is written somewhere: in the object, in a patch or in a
 * cluster's Secret. Undefined if a Secret has such a word, since any set may use that. `texts` holds the inputs of all
 * folders that declare targets.
 */
export function concernOf(
  before: TargetIndex,
  after: TargetIndex,
  texts: ReadonlyMap<string, string>,
): Concern | undefined {
  const { layout } = after;
  const changed = differingPaths(before.layout.snapshot, layout.snapshot);
  const reached = [
    ...new Set([before, after].flatMap((index) => [...changed, ...index.layout.foldersReachedBy(changed)])),
  ];
  const declaring = [...texts.keys()].filter((path) => layout.factsOf(path).declares);
  const loose = after.folders.flatMap(({ kind, inputs }) =>
    kind === 'kustomize' ? [] : inputs.filter((path) => texts.has(path)),
  );
  const patches = new Set<string>();
  for (const { files, resources } of layout.kustomizations.values())
    for (const path of files) if (texts.has(path) && !resources.includes(path)) patches.add(path);
  const secrets = declaring.filter((path) => !patches.has(path) && layout.factsOf(path).holdsSecret);
  const clusters = declaring.filter(
    (path) => layout.factsOf(path).holdsSecret && MAY_BE_CLUSTER.test(texts.get(path) ?? ''),
  );

  // An object may also deploy a folder that holds others. A folder that is a target is searched in any case.
  const targets = new Set(after.folders.flatMap(({ kind, path }) => (kind === 'kustomize' ? path : [])));
  const holders = new Set(layout.foldersReachedBy(declaring).filter((folder) => !targets.has(folder)));
  const pointers = new Pointers([...new Set([...patches, ...declaring, ...loose])], texts);
  const concerned = new Set(pointers.into([...reached, ...loose]));
  for (let fresh = [...concerned, ...clusters]; fresh.length > 0; ) {
    fresh = pointers.into(layout.foldersReachedBy(fresh).filter((folder) => holders.has(folder)));
    for (const path of fresh) concerned.add(path);
  }
  if ([...secrets, ...clusters].some((path) => concerned.has(path))) return undefined;

  // A patch may apply to any set below it.
  const touched = [...reached, ...layout.foldersReachedBy([...concerned].filter((path) => patches.has(path)))];
  const whole = new Set([...changed, ...[before, after].flatMap((index) => index.layout.inputsOf(...touched))]);
  const isChanged = new Set(changed);
  for (const { inputs } of after.folders)
    if (inputs.some((path) => isChanged.has(path))) for (const path of inputs) whole.add(path);

  const held = declaring
    .filter((path) => !patches.has(path))
    .map((path) => [path, builtResources(texts.get(path) ?? '')] as const);
  const isSet = (object: ValueMap): boolean => object.kind === SET_KIND;
  const stays = ([path, objects]: (typeof held)[number]): boolean =>
    whole.has(path) || concerned.has(path) || !objects.every(isSet);
  const kept = new Set(held.filter(stays).flatMap(([, objects]) => objects.filter(isSet).map(nameOf)));
  const dropped = held.filter((it) => !stays(it) && it[1].length > 0 && !it[1].some((set) => kept.has(nameOf(set))));
  return { files: new Set([...changed, ...concerned, ...clusters]), whole, dropped: new Map(dropped) };
}

export function nameOf(object: ValueMap): string {
  return identityOf(object).name;
}

/** Files by the words in them. Each is given out once. */
class Pointers {
  readonly #left: Map<string, readonly string[] | 'opaque'>;

  constructor(paths: readonly string[], texts: ReadonlyMap<string, string>) {
    const read = (path: string): readonly string[] | 'opaque' => {
      const written = texts.get(path) ?? '';
      const text = (isKustomizationPath(path) ? writtenBy(written) : written).replace(/(^|\s)#.*/g, '');
      return OPAQUE.test(text) ? 'opaque' : wordsIn(text);
    };
    this.#left = new Map(paths.map((path) => [path, read(path)]));
  }

  /** Those that may point at one of some paths. */
  into(paths: readonly string[]): string[] {
    const starts = new Set<string>();
    for (const path of paths)
      for (let end = path.length; end > 0 && !starts.has(path.slice(0, end)); end--) starts.add(path.slice(0, end));
    const found = [...this.#left]
      .filter(([, words]) => words === 'opaque' || words.some((word) => starts.has(word)))
      .map(([path]) => path);
    for (const path of found) this.#left.delete(path);
    return found;
  }
}

/** What a kustomization could write into a resource: all but the paths that it reads. */
function writtenBy(kustomization: string): string {
  const { resources: _resources, components: _components, bases: _bases, patches, ...rest } = valuesIn(kustomization);
  return [
    fingerprint(rest).replaceAll('":', '": '),
    ...listAt(patches).flatMap((patch) => stringAt(patch, 'patch') ?? []),
  ].join('\n');
}

/** As paths from the root. */
function wordsIn(text: string): string[] {
  return [...new Set(text.match(WORD))]
    .map((word) => (word.includes('/') || word === '.' ? joinPaths(word.replace(/^\$[\w-]+\//, '')) : word))
    .filter((word) => word !== '');
}
