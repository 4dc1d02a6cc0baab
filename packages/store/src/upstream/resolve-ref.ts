import { folderOf } from '@veranda/krm';
import { HEADS, namesUnder, type Refs, TAGS } from '../git/refs';

/** The ref that kpt takes for a folder: a tag under the folder or one above it, a branch, then a plain tag. */
export function resolveRef(refs: Refs, directory: string, ref: string): { name: string; id: string } | undefined {
  const candidates = [...tagPrefixes(directory).map((prefix) => TAGS + prefix + ref), HEADS + ref, TAGS + ref, ref];
  const match = candidates.find((name) => refs.has(name));
  return match === undefined ? undefined : { name: shortName(match), id: refs.get(match) as string };
}

/** The tags whose last segment kpt would resolve for a folder, newest version first. */
export function versionTags(refs: Refs, directory: string): string[] {
  const nearest = new Map<string, string>();
  for (const prefix of [...tagPrefixes(directory), '']) {
    for (const version of namesUnder(refs, TAGS + prefix)) {
      if (!version.includes('/') && !nearest.has(version)) nearest.set(version, prefix + version);
    }
  }
  return [...nearest].sort(([a], [b]) => compareVersions(b, a)).map(([, tag]) => tag);
}

function tagPrefixes(directory: string): string[] {
  return directory === '' ? [] : [`${directory}/`, ...tagPrefixes(folderOf(directory))];
}

function shortName(ref: string): string {
  return ref.slice((ref.startsWith(TAGS) ? TAGS : HEADS).length);
}

const natural = new Intl.Collator('en', { numeric: true });

/** Numbers count as numbers, a release follows its pre-releases, and names that are no version come first. */
function compareVersions(a: string, b: string): number {
  const [left, right] = [partsOf(a), partsOf(b)];
  return (
    natural.compare(left.core, right.core) ||
    Number(left.suffix === '') - Number(right.suffix === '') ||
    natural.compare(left.suffix, right.suffix)
  );
}

function partsOf(version: string): { core: string; suffix: string } {
  const [, core = '', suffix = version] = /^v?(\d+(?:\.\d+)*)([^+]*)/.exec(version) ?? [];
  return { core, suffix };
}
