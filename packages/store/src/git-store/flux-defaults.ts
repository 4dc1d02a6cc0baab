// Flux applies its default exclusions only to a repository in which no .sourceignore lists a pattern.
import { baseNameOf, isKustomizationPath, type PackageFile, remembered, textOf } from '@veranda/krm';
import { type FileChanges, isSameEntry, type Snapshot } from '../snapshot';
import type { RemoteState } from './change';
import { findNamed } from './find-named';

export const SOURCE_IGNORE = '.sourceignore';

const MEDIA = ['.jpg', '.jpeg', '.gif', '.png', '.wmv', '.flv', '.tar.gz', '.zip'];
const NAMES = `
  .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml
  codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml`;

export const FLUX_DEFAULTS: readonly string[] = [...MEDIA.map((ending) => `*${ending}`), ...NAMES.trim().split(/\s+/)];

const HEADER = "# Flux's default exclusions, which it drops once any .sourceignore in the repository lists a pattern.";
const PATTERN = /^(?!#).*\S/m;
const MARK = /^# Veranda: /m;

export function patternNaming(path: string): string {
  return `/${path.replace(/[\\*?[\]]/g, '\\$&')}`;
}

/** What a commit on `base` must add at the top, if the trees that it gives some folders bring the first pattern. */
export async function fluxDefaultsFor(
  { clone: { objects }, snapshotAt }: RemoteState,
  base: string,
  folders: ReadonlyMap<string, string | undefined>,
): Promise<FileChanges> {
  const has = async (sign: RegExp, tree: string, path: string): Promise<boolean> =>
    sign.test((await objects.find(`${tree}:${path}`))?.content.toString() ?? '');
  const marked = await Promise.all([...folders.values()].map((tree) => tree && has(MARK, tree, SOURCE_IGNORE)));
  // A package at the top is the whole repository, and that file is its own.
  if (folders.has('') || !marked.some(Boolean) || (await has(PATTERN, base, SOURCE_IGNORE))) return new Map();
  for (const path of await findNamed(objects, (await objects.commit(base)).tree, SOURCE_IGNORE))
    if (await has(PATTERN, base, path)) return new Map();
  return new Map([[SOURCE_IGNORE, await restated(await snapshotAt(base))]]);
}

/** `after`, as if the defaults had not been restated in it. */
export async function withoutFluxDefaults(before: Snapshot, after: Snapshot): Promise<Snapshot> {
  const [old, now] = [before.get(SOURCE_IGNORE), after.get(SOURCE_IGNORE)];
  if (!now || isSameEntry(old, now) || (await now.load()).content !== (await restated(before)).content) return after;
  const files = new Map(after);
  if (old) files.set(SOURCE_IGNORE, old);
  else files.delete(SOURCE_IGNORE);
  return files;
}

const restated = remembered(async (snapshot: Snapshot): Promise<PackageFile> => {
  const textAt = async (path: string): Promise<string> => textOf(await snapshot.get(path)?.load()) ?? '';
  const paths = [...snapshot.keys()];
  const media = paths.filter((path) => MEDIA.some((ending) => path.endsWith(ending)) && !/[\r\n]/.test(path));
  // A source with an `ignore` of its own never had the defaults, so a build may rest on such a file.
  const texts = media.length > 0 ? await Promise.all(paths.filter(mayNameFiles).map(textAt)) : [];
  const words = new Set(texts.flatMap((text) => text.match(/[^\s/='",[\]]+/g) ?? []));
  const needed = media.filter((path) =>
    baseNameOf(path)
      .split(' ')
      .every((word) => words.has(word)),
  );
  const comments = (await textAt(SOURCE_IGNORE)).trimEnd();
  const lines = [comments, HEADER, ...FLUX_DEFAULTS, ...needed.map((path) => `!${patternNaming(path)}`)];
  return { content: `${lines.filter(Boolean).join('\n')}\n`, mode: 'regular' };
});

/** A kustomization, or a chart's template. */
function mayNameFiles(path: string): boolean {
  return isKustomizationPath(path) || /(^|\/)templates\/.+\.(ya?ml|tpl)$/.test(path);
}
