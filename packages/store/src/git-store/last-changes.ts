import { folderOf } from '@veranda/krm';
import type { Clone } from '../git/clone';
import type { Commit } from '../git/commit';

const PAGE = 500;
/** Git tests each changed file against each path, so past this many it is quicker to sort them out here. */
const MAX_PATHSPECS = 50;

/** The newest commit of the branch that changed each folder, found in one walk that ends once all are known. */
export async function lastChanges(clone: Clone, tip: string, folders: readonly string[]): Promise<Map<string, Commit>> {
  const wanted = new Set(folders);
  const found: [string, string][] = [];
  for (let from: string | undefined = tip; from !== undefined && wanted.size > 0; ) {
    const page = await changesFrom(clone, from, wanted.size > MAX_PATHSPECS || wanted.has('') ? [] : [...wanted]);
    for (const { commit, files } of page) {
      for (let folder of files) {
        do {
          folder = folderOf(folder);
          if (wanted.delete(folder)) found.push([folder, commit]);
        } while (folder !== '');
      }
    }
    const last = page[PAGE - 1];
    from = last && (await clone.objects.commit(last.commit)).parents[0];
  }
  return new Map(await Promise.all(found.map(async ([path, id]) => [path, await clone.objects.commit(id)] as const)));
}

async function changesFrom(
  clone: Clone,
  from: string,
  paths: string[],
): Promise<{ commit: string; files: string[] }[]> {
  const walk = ['--first-parent', '--diff-merges=first-parent', '--root', `--max-count=${PAGE}`];
  // No file name starts with a slash, so one marks each commit.
  const output = await clone.git([
    'log',
    ...walk,
    '--format=/%H',
    '--name-only',
    '--no-renames',
    '-z',
    from,
    '--',
    ...paths,
  ]);
  return `\0${output}`
    .split('\0/')
    .slice(1)
    .map((record) => {
      const [commit = '', ...files] = record.replace('\0\n', '\0').split('\0');
      return { commit, files: files.filter((file) => file !== '') };
    });
}
