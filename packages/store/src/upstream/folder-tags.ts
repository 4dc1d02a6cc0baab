import { append, folderOf, groupBy } from '@veranda/krm';
import { parseTagName } from './tag-names';

/** Words that say what sort of thing is released, and not which. */
const FILLERS = new Set(['blueprint', 'bp', 'chart', 'kpt', 'module', 'package', 'pkg', 'release', 'releases', 'v']);

/** Tells which of a repository's tags are versions of a folder, so that none is offered another package's. */
export class FolderTags {
  readonly #bySubject: ReadonlyMap<string, readonly string[]>;
  #owners: Promise<Owners> | undefined;

  constructor(
    tags: readonly string[],
    /** Lists every folder of the repository. */
    private readonly folders: () => Promise<readonly string[]>,
  ) {
    this.#bySubject = groupBy(tags, (tag) => parseTagName(tag).subject);
  }

  /** The tags of the folder, of one above it, and of the whole repository. `lockedRef` is one that a clone has taken. */
  async of(directory: string, lockedRef = ''): Promise<string[]> {
    const paths = pathsTo(directory);
    const tagsOf = (subject: string): readonly string[] => this.#bySubject.get(subject) ?? [];
    // One package and nothing else, as kpt spells it, needs no look at the folders.
    if ([...this.#bySubject.keys()].every((subject) => paths.includes(subject))) return paths.flatMap(tagsOf);

    const { byFolder, unowned, isTaggedByPackage } = await this.#ownersOnce();
    const named = paths.flatMap((path) => byFolder.get(path) ?? []);
    const locked = parseTagName(lockedRef).subject;
    // Such a name may be the product's, or that of a package which has left the branch.
    const ofProduct = unowned.filter((subject) => subject === locked || !isTaggedByPackage);
    const ofSubfolders = directory === '' ? [...this.#bySubject.keys()].filter((it) => it === locked) : [];
    return [...new Set([...paths, ...named, ...ofProduct, ...ofSubfolders])].flatMap(tagsOf);
  }

  #ownersOnce(): Promise<Owners> {
    this.#owners ??= this.folders().then((folders) => ownersOf(this.#bySubject, folders));
    this.#owners.catch(() => {
      this.#owners = undefined;
    });
    return this.#owners;
  }
}

interface Owners {
  /** The subjects that name each folder. Those of the root, such as `release`, name nothing in particular. */
  readonly byFolder: ReadonlyMap<string, readonly string[]>;
  readonly unowned: readonly string[];
  readonly isTaggedByPackage: boolean;
}

function ownersOf(bySubject: ReadonlyMap<string, readonly string[]>, folders: readonly string[]): Owners {
  const isFolder = new Set(folders);
  const find = folderFinder(folders);
  const byFolder = new Map<string, string[]>();
  const unowned: string[] = [];
  for (const [subject, [tag = '']] of bySubject) {
    const isPath = tag.startsWith(`${subject}/`);
    const owners = isPath && isFolder.has(subject) ? [subject] : wordsOf(subject).length === 0 ? [''] : find(subject);
    for (const owner of owners) append(byFolder, owner, subject);
    if (owners.length === 0 && !isPath) unowned.push(subject);
  }
  return { byFolder, unowned, isTaggedByPackage: [...byFolder.keys()].some((folder) => folder !== '') };
}

/** `bucket-blueprint` names `catalog/bucket`, and `cloud-sql-auth-proxy` names `catalog/sql/auth-proxy`. */
function folderFinder(folders: readonly string[]): (subject: string) => string[] {
  const byName = new Map<string, { folder: string; segments: number }[]>();
  for (const folder of folders) {
    const path = folder.split('/');
    for (let segments = 1; segments <= path.length; segments++)
      append(byName, wordsOf(path.slice(-segments).join('/')).join('-'), { folder, segments });
  }
  return (subject) => {
    const words = wordsOf(subject);
    for (let from = 0; from < (subject.includes('/') ? 1 : words.length); from++) {
      // One segment after other words is too little: `redis-bucket` is not `bucket`.
      const found = byName.get(words.slice(from).join('-'))?.filter(({ segments }) => from === 0 || segments > 1);
      if (found?.length) return shallowest(found.map(({ folder }) => folder));
    }
    return [];
  };
}

/** Of `catalog/gke` and `catalog/anthos/gke`, the first is the one that is released as `gke`. */
function shallowest(folders: readonly string[]): string[] {
  const depthOf = (folder: string): number => folder.split('/').length;
  const least = folders.reduce((depth, folder) => Math.min(depth, depthOf(folder)), Number.POSITIVE_INFINITY);
  return folders.filter((folder) => depthOf(folder) === least);
}

function wordsOf(name: string): string[] {
  return name
    .toLowerCase()
    .split(/[-_/@.]/)
    .filter((word) => word !== '' && !FILLERS.has(word));
}

/** The folder and all above it, nearest first. */
function pathsTo(directory: string): string[] {
  return directory === '' ? [''] : [directory, ...pathsTo(folderOf(directory))];
}
