import {
  comparePaths,
  type Files,
  filesFromTexts,
  fingerprint,
  groupBy,
  identityLabel,
  identityOf,
  joinPaths,
  nameOrPrefix,
  type PackageFile,
  parseYaml,
  sameValue,
  standalone,
  stringAt,
  textOf,
  unlistedParts,
  type Value,
} from '@veranda/krm';
import { type Change, diffPackages, formatSteps } from '@veranda/merge';
import { builtResources } from '@veranda/render';
import { digestOf } from '@veranda/store';
import { imagesIn } from '../output/summary';
import { withField } from '../values/values';

export interface ResourceChange {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly change: 'added' | 'removed' | 'changed';
}

export interface ImageChange {
  readonly resource: string;
  readonly container: string;
  readonly before: string | null;
  readonly after: string | null;
}

/** How two outputs differ as data. */
export interface Difference {
  readonly resources: readonly ResourceChange[];
  readonly images: readonly ImageChange[];
  /** The resources that differ, each as a file. One that was renamed has its new path on both sides. */
  readonly before: Files;
  readonly after: Files;
  /** Equal for the same change in another namespace, or under another prefix or suffix. */
  readonly key: string;
}

export const NO_DIFFERENCE: Difference = { resources: [], images: [], before: new Map(), after: new Map(), key: '' };

/** `siteWords` are those by which names differ from one environment to the next. */
export function differenceOf(
  was: string,
  now: string,
  siteWords: readonly string[] = [],
  isAcrossSites = false,
): Difference {
  // Most resources have the very same text, and need not be parsed.
  const [older, newer] = [was, now].map((text) => text.split(/^---[ \t]*\r?\n/m)) as [string[], string[]];
  const fresh = byResource(without(newer, older));
  const gone = byResource(without(older, newer));
  const old = isAcrossSites ? alignedWith(fresh, gone, siteWords) : gone;
  const valueIn = (files: Files, path: string): Value[] => builtResources(textOf(files.get(path)) ?? '');
  const paths = [...new Set([...old.keys(), ...fresh.keys()])]
    .filter((path) => !sameValue(valueIn(old, path), valueIn(fresh, path)))
    .sort(comparePaths);
  const only = (files: Files): Files =>
    new Map(paths.flatMap((path) => (files.has(path) ? [[path, files.get(path) as PackageFile]] : [])));
  const after = only(fresh);
  const before = renamedAs(after, only(old));

  const resources = paths.map((path): ResourceChange => {
    const [value] = [...valueIn(fresh, path), ...valueIn(old, path)];
    const identity = identityOf(value);
    const change = !old.has(path) ? 'added' : fresh.has(path) ? 'changed' : 'removed';
    return {
      apiVersion: stringAt(value, 'apiVersion') ?? '',
      kind: identity.kind,
      namespace: identity.namespace,
      name: nameOrPrefix(identity),
      change,
    };
  });
  const images = [...new Set([...after.keys(), ...before.keys()])].flatMap((path) =>
    imageChanges(valueIn(before, path)[0], valueIn(after, path)[0]),
  );
  return { resources, images, before, after, key: keyOf(diffPackages(before, after), siteWords) };
}

/** Each of `others` cancels one equal text. */
function unmatched(texts: readonly string[], others: readonly string[]): string[] {
  const left = groupBy(others, (text) => text);
  return texts.filter((text) => left.get(text)?.pop() === undefined);
}

function without(texts: readonly string[], others: readonly string[]): string {
  return unmatched(texts, others)
    .map((text) => (text.endsWith('\n') ? text : `${text}\n`))
    .join('---\n');
}

function imageChanges(was: Value | undefined, now: Value | undefined): ImageChange[] {
  const [before, after] = [was, now].map(
    (value) => new Map(imagesIn(value).map(({ container, image }) => [container, image])),
  ) as [Map<string, string>, Map<string, string>];
  const resource = identityLabel(identityOf(now ?? was));
  return [...new Set([...after.keys(), ...before.keys()])]
    .filter((container) => before.get(container) !== after.get(container))
    .map((container) => ({
      resource,
      container,
      before: before.get(container) ?? null,
      after: after.get(container) ?? null,
    }));
}

/** Kustomize ends the name of what it generates with a hash of the content. */
export function withoutHash(name: string): string {
  return name.replace(/-[245-9bcdfghkmt]{10}$/, '');
}

/** A name without what it has of its site, or of its content's hash. */
export function coreOf(name: string, siteWords: readonly string[]): string {
  const isOfSite = (word: string): boolean => word.length > 1 && siteWords.some((site) => site.startsWith(word));
  return withoutHash(name)
    .split(/[-/]/)
    .filter((word) => !isOfSite(word))
    .join('-');
}

/** Gives each resource of another site the path of its one counterpart. */
function alignedWith(files: Files, others: Files, siteWords: readonly string[]): Files {
  const byCore = (side: Files): Map<string, string[]> =>
    groupBy(side.keys(), (path) =>
      coreOf(
        path
          .replace(/\.yaml$/, '')
          .split('/')
          .slice(-2)
          .join('/'),
        siteWords,
      ),
    );
  const [own, theirs] = [byCore(files), byCore(others)];
  const paths = new Map(
    [...theirs].flatMap(([core, [path, twin]]) =>
      twin === undefined && own.get(core)?.length === 1 ? [[path, own.get(core)?.[0]]] : [],
    ),
  );
  return new Map([...others].map(([path, file]) => [paths.get(path) ?? path, file]));
}

function keyOf(changes: readonly Change[], siteWords: readonly string[]): string {
  const core = (name: string): string => coreOf(name, siteWords);
  const plain = (value: Value | undefined): Value => {
    const { name } = identityOf(value);
    return (
      (name
        ? withField(withField(value, ['metadata', 'namespace'], undefined), ['metadata', 'name'], core(name))
        : value) ?? null
    );
  };
  const lines = changes.map(({ resource, path, change, before, after }) =>
    fingerprint([
      core(resource ?? ''),
      formatSteps(path),
      change,
      changedParts(before, after) ?? [plain(before), plain(after)],
    ]),
  );
  return digestOf(lines.sort());
}

/** Of a list or a text: what goes and what comes. The rest, such as an address among arguments, may be a site's own. */
function changedParts(before: Value | undefined, after: Value | undefined): Value | undefined {
  const [was, now] = [before, after].map((value) => {
    if (Array.isArray(value)) return value.map((item) => fingerprint(item));
    return typeof value === 'string' && value.includes('\n') ? value.split('\n') : undefined;
  });
  if (!was || !now) return undefined;
  const [gone, come] = [unmatched(was, now), unmatched(now, was)];
  // A new order is a change too.
  return sameValue(unmatched(was, gone), unmatched(now, come)) ? [gone, come] : undefined;
}

/** A generated ConfigMap is renamed by every change to it, and should still be compared with its former self. */
export function renamedAs(after: Files, before: Files): Files {
  const only = (side: Files, other: Files): Files => new Map([...side].filter(([path]) => !other.has(path)));
  const moves = diffPackages(only(before, after), only(after, before)).filter(({ change }) => change === 'moved');
  const paths = new Map(moves.map((move) => [move.before, move.file]));
  return new Map([...before].map(([path, file]) => [paths.get(path) ?? path, file]));
}

/** Each resource as a file of its own, named after it. */
export function byResource(manifests: string): Files {
  const texts = new Map<string, string>();
  for (const { document } of unlistedParts(parseYaml(manifests))) {
    const identity = identityOf(document.value);
    const { group, kind, namespace } = identity;
    const path = `${joinPaths(namespace, group ? `${kind}.${group}` : kind, nameOrPrefix(identity))}.yaml`;
    const { text } = standalone(document);
    // Several resources may share a `generateName`.
    if (kind !== '') texts.set(path, texts.has(path) ? `${texts.get(path)}---\n${text}` : text);
  }
  return filesFromTexts(Object.fromEntries(texts));
}
