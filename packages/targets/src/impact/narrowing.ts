// Learning what a hundred ApplicationSets declare takes seconds of kustomize, and a change mostly concerns one of them.
// A command has no cache to lean on, so it builds the folders that hold them with the others left out.

import {
  type Files,
  filesFromTexts,
  fingerprint,
  identityOf,
  isKustomizationPath,
  joinPaths,
  listAt,
  parseYaml,
  printYaml,
  stringAt,
  stringifyYaml,
  textsOf,
  type Value,
} from '@veranda/krm';
import { builtResources } from '@veranda/render';
import { differingPaths, loadFiles } from '@veranda/store';
import { findDeclared } from '../declared/find-declared';
import type { RepositoryLayout } from '../layout/layout';
import type { Target } from '../target';
import type { TargetIndex } from '../target-index';
import { valuesIn } from '../values/values';
import { type Reach, reachOf } from './impact';

/** Fewer cost less to build than to leave out. */
const WORTH_NARROWING = 10;
const KIND = 'ApplicationSet';

/** A word that is no key, with the punctuation of a path. */
const WORD = /[\p{L}\p{N}_.$@+~/-]+(?![\p{L}\p{N}_.$@+~/-]|["']?:\s)/gu;
/** These can make a path whose start is not written out. */
const OPAQUE = /fluxcd\.io\/|\.Values\b|goTemplate|\bgit["']?:|\.\.\/|(path|value)["']?: *["']?(\.\/?|\/)["']?\s/;

/** What a change concerns among the files that declare targets. */
interface Concern {
  /** The folders with one of these inputs must be built. */
  readonly files: ReadonlySet<string>;
  /** These must be built as they are. */
  readonly whole: ReadonlySet<string>;
  /** The files of the sets that can be left out, with their names. */
  readonly dropped: ReadonlyMap<string, readonly string[]>;
}

/** The same as `reachOf`, for two states of which nothing has been built. */
export async function reachOfUnbuilt(before: TargetIndex, after: TargetIndex): Promise<Reach[]> {
  const { layout } = after;
  const declares = (path: string): boolean => layout.factsOf(path).declares;
  const inputs = new Set(after.folders.flatMap((target) => (target.inputs.some(declares) ? target.inputs : [])));
  if ([...inputs].filter(declares).length < WORTH_NARROWING) return reachOf(before, after);

  const texts = new Map(Object.entries(textsOf(await loadFiles(layout.snapshot, inputs))));
  const concern = concernOf(before, after, texts);
  if (!concern) return reachOf(before, after);

  const edits = withoutDropped(layout, texts, concern);
  const isWanted = (root: Target): boolean => root.inputs.some((path) => concern.files.has(path));
  const narrowed = [await before.with(edits), await after.with(edits)] as const;
  const declared = await Promise.all([findDeclared(narrowed[0], isWanted), findDeclared(narrowed[1], isWanted)]);
  // Something may need a set that was left out, as a replacement needs its source.
  const isSound = declared.every(({ unread }) => ![...unread.values()].includes('failed'));
  return reachOf(before, after, isSound ? declared : undefined);
}

/**
 * An object can point at a folder only if the start of that path is written somewhere: in the object, in a patch or in a
 * cluster's Secret. Undefined if a Secret has such a word, since any set may use that.
 */
function concernOf(before: TargetIndex, after: TargetIndex, texts: ReadonlyMap<string, string>): Concern | undefined {
  const { layout } = after;
  const changed = differingPaths(before.layout.snapshot, layout.snapshot);
  const reached = [
    ...new Set([before, after].flatMap((index) => [...changed, ...index.layout.foldersReachedBy(changed)])),
  ];
  // An object may also deploy a folder that holds others. A folder that is a target is searched in any case.
  const declaring = [...texts.keys()].filter((path) => layout.factsOf(path).declares);
  const targets = new Set(after.folders.flatMap(({ kind, path }) => (kind === 'kustomize' ? path : [])));
  const loose = after.folders.flatMap(({ kind, inputs }) =>
    kind === 'kustomize' ? [] : inputs.filter((path) => texts.has(path)),
  );
  const wanted = [...reached, ...loose, ...layout.foldersReachedBy(declaring).filter((folder) => !targets.has(folder))];
  const starts = new Set(
    wanted.flatMap((path) => Array.from({ length: path.length }, (_, at) => path.slice(0, at + 1))),
  );
  const isConcerned = (written: string): boolean => {
    const text = written.replace(/(^|\s)#.*/g, '');
    return OPAQUE.test(text) || wordsIn(text).some((word) => starts.has(word));
  };

  const patches = new Set(
    [...layout.kustomizations.values()].flatMap(({ files, resources }) =>
      files.filter((path) => !resources.includes(path)),
    ),
  );
  const secrets = declaring.filter((path) => !patches.has(path) && layout.factsOf(path).holdsSecret);
  const concerned = [...texts]
    .filter(
      ([path, text]) =>
        (patches.has(path) || layout.factsOf(path).declares || loose.includes(path)) &&
        isConcerned(isKustomizationPath(path) ? writtenBy(text) : text),
    )
    .map(([path]) => path);
  if (concerned.some((path) => secrets.includes(path))) return undefined;

  // A patch may apply to any set below it.
  const touched = [...reached, ...layout.foldersReachedBy(concerned.filter((path) => patches.has(path)))];
  const whole = new Set([...changed, ...[before, after].flatMap((index) => index.layout.inputsOf(...touched))]);
  for (const { inputs } of after.folders)
    if (inputs.some((path) => changed.includes(path))) for (const path of inputs) whole.add(path);
  const sets = declaring
    .filter((path) => !patches.has(path))
    .map((path) => [path, namesOfSets(texts.get(path) ?? '')] as const);
  const kept = new Set(sets.flatMap(([path, names]) => (whole.has(path) || concerned.includes(path) ? names : [])));
  const dropped = new Map(sets.filter(([, names]) => names.length > 0 && !names.some((name) => kept.has(name))));
  return { files: new Set([...changed, ...concerned, ...secrets]), whole, dropped };
}

/** Takes the sets out of the kustomizations that list them, and with them the folders that hold nothing else. */
function withoutDropped(
  layout: RepositoryLayout,
  texts: ReadonlyMap<string, string>,
  { whole, dropped }: Concern,
): Files {
  const names = new Set([...dropped.values()].flat());
  const nodes = [...layout.kustomizations.values()].filter(
    ({ files: [own = ''] }) => texts.has(own) && !whole.has(own),
  );
  const gone = new Set(dropped.keys());
  for (let size = 0; size < gone.size; ) {
    size = gone.size;
    for (const { folder, resources } of nodes)
      if (resources.length > 0 && resources.every((path) => gone.has(path))) gone.add(folder);
  }
  const edits = nodes.flatMap(({ folder, files: [own = ''], resources, untargeted }): [string, string][] => {
    // A patch that has no target must find its resource.
    const patches = untargeted
      .filter((path) => texts.has(path) && !whole.has(path))
      .map((path): [string, string] => {
        const yaml = parseYaml(texts.get(path) ?? '');
        const isGone = (value: Value | undefined): boolean =>
          identityOf(value).kind === KIND && names.has(identityOf(value).name);
        return [
          path,
          printYaml(
            yaml.parts.filter(({ document }) => !isGone(document.value)),
            yaml,
          ),
        ];
      });
    const emptied = patches.filter(([, text]) => builtResources(text).length === 0).map(([path]) => path);
    if (gone.has(folder) || !(emptied.length > 0 || resources.some((path) => gone.has(path)))) return patches;
    const stays = (entry: Value): boolean => {
      const path = joinPaths(folder, stringAt(entry) ?? stringAt(entry, 'path') ?? '\0');
      return !gone.has(path) && !emptied.includes(path);
    };
    const fields = Object.entries(valuesIn(texts.get(own) ?? '')).map(([key, value]) => [
      key,
      /^(resources|bases|patches\w*)$/.test(key) ? listAt(value).filter(stays) : value,
    ]);
    return [...patches, [own, stringifyYaml(Object.fromEntries(fields))]];
  });
  return filesFromTexts(Object.fromEntries(edits));
}

/** None if the file holds anything else. */
function namesOfSets(text: string): string[] {
  const identities = builtResources(text).map(identityOf);
  return identities.every(({ kind }) => kind === KIND) ? identities.map(({ name }) => name) : [];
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
