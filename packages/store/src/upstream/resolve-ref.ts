import { folderOf } from '@veranda/krm';
import { HEADS, type Refs, TAGS } from '../git/refs';

/** The ref that kpt takes for a folder: a tag under the folder or one above it, a branch, then a plain tag. */
export function resolveRef(refs: Refs, directory: string, ref: string): { name: string; id: string } | undefined {
  const candidates = [...tagPrefixes(directory).map((prefix) => TAGS + prefix + ref), HEADS + ref, TAGS + ref, ref];
  const match = candidates.find((name) => refs.has(name));
  return match === undefined ? undefined : { name: shortName(match), id: refs.get(match) as string };
}

function tagPrefixes(directory: string): string[] {
  return directory === '' ? [] : [`${directory}/`, ...tagPrefixes(folderOf(directory))];
}

function shortName(ref: string): string {
  return ref.slice((ref.startsWith(TAGS) ? TAGS : HEADS).length);
}
