import { existsSync, realpathSync } from 'node:fs';
import { join, parse, relative, sep } from 'node:path';
import { folderOf, joinPaths, KPTFILE, VerandaError } from '@veranda/krm';
import { diskTree, type FetchOptions, isAddress, type Kustomize, realPath, treeOfCheckout } from '@veranda/kustomize';
import { type GitCache, parseGitAddress } from '@veranda/store';
import { readFolder } from '@veranda/store/folder';
import type { Source } from '@veranda/targets';

/** A folder to build, in all that surrounds it: this machine's disk, or a repository. */
export interface Target extends Source {
  readonly folder: string;
  /** What goes before a path of the tree in a message. */
  readonly label: string;
}

interface Fetchers {
  readonly git: Pick<GitCache, 'fetchPackage'>;
  readonly kustomize: Kustomize;
}

export async function openTarget(text: string, fetchers: Fetchers, options: FetchOptions): Promise<Target> {
  const isLocal = existsSync(text) || !(isAddress(text) || /^[\w-]+(\.[\w-]+)*\.[a-z]{2,}[:/]./i.test(text));
  const target = isLocal ? onDisk(text) : await inRepository(text, fetchers, options);
  if (target && (await target.tree(target.folder)) === 'folder') return target;
  const where = target && !isLocal ? target.label + target.folder : text;
  throw new VerandaError('not-found', 'no-such-folder', `${where} is not a folder. Name a folder or a git address.`);
}

/** The package that holds the target, so that an overlay is built from rendered files here as in the console. */
export async function packageAround({ tree, folder }: Target): Promise<string | undefined> {
  for (let at = folder; ; at = folderOf(at)) {
    if (typeof (await tree(joinPaths(at, KPTFILE))) === 'object') return at;
    if (at === '' || (await tree(joinPaths(at, '.git')))) return undefined;
  }
}

function onDisk(path: string): Target | undefined {
  if (!existsSync(path)) return undefined;
  const real = realpathSync(path);
  const { root } = parse(real);
  const folder = relative(root, real).replaceAll(sep, '/');
  return { tree: diskTree(root), folder, label: root, read: async (at) => readFolder(join(root, at)) };
}

async function inRepository(text: string, { git, kustomize }: Fetchers, options: FetchOptions): Promise<Target> {
  const address = parseGitAddress(text);
  const checkout = await kustomize.checkout(address, options);
  const [tree, { commit }] = [treeOfCheckout(checkout), checkout];
  return {
    tree,
    folder: await realPath(tree, '', address.directory),
    label: `${address.remote}//`,
    read: async (at) => (await git.fetchPackage({ repo: address.remote, directory: `/${at}`, commit })).files,
  };
}
