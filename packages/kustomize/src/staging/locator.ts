import { folderOf, joinPaths, type PackageFile, VerandaError } from '@veranda/krm';
import { digestOf, lazyFile, parseGitAddress } from '@veranda/store';
import { MAY_BE_FOLDER, type Role } from '../layout/references';
import { realPath, treeOfCheckout } from '../layout/tree';
import type { Checkout, FetchOptions, Remotes } from '../sources/remotes';
import { isAddress, isInRepository, isWebAddress, mayBeFile, namesDataFile, shownAddress } from '../sources/spelling';
import { type Origin, originOfDownload } from './origins';
import type { Mount, Stage, Unit } from './stage';

export type Found =
  | { readonly type: 'folder'; readonly mount: Mount; readonly path: string }
  /** A file from elsewhere has no path, but an origin. */
  | { readonly type: 'file'; readonly file: PackageFile; readonly path?: string; readonly origin?: Origin };

const MOST_REMOTES = 200;

/** Finds what a kustomization names: beside it, in a repository or on the web. */
export class Locator {
  constructor(
    private readonly stage: Stage,
    private readonly remotes: Remotes,
    private readonly options: FetchOptions,
  ) {}

  async find({ mount, written }: Unit, location: string, role: Role): Promise<Found> {
    const folder = folderOf(written.file);
    const isLocal =
      !isAddress(location) || (!location.startsWith('/') && (await mount.tree(joinPaths(folder, location))));
    const found = await (isLocal ? inMount(mount, folder, location) : this.#remote(location, role));
    if (found.type === 'folder' && !MAY_BE_FOLDER.includes(role)) throw refusal('It is a folder. Name a file.');
    if (found.type === 'file' && role === 'component') throw refusal("It is a file. Name the component's folder.");
    return found;
  }

  async #remote(address: string, role: Role): Promise<Found> {
    if (this.stage.remotes.size >= MOST_REMOTES) throw refusal(`A build may name ${MOST_REMOTES} addresses at most.`);
    const isFile = MAY_BE_FOLDER.includes(role) ? namesDataFile(address) : isWebAddress(address);
    if (isFile && !isInRepository(address)) return this.#download(address);
    return this.#checkout(address).catch((error: unknown) => {
      if (!mayBeFile(address) || role === 'component' || !isNoRepository(error)) throw error;
      return this.#download(address).catch(() => Promise.reject(error));
    });
  }

  async #download(address: string): Promise<Found> {
    const file = await this.remotes.file(address, this.options);
    const moving = { files: new Map([['', lazyFile(file).id]]) };
    this.stage.remotes.set(address, { address: shownAddress(address), commit: undefined, moving });
    return { type: 'file', file, origin: originOfDownload(shownAddress(address)) };
  }

  async #checkout(address: string): Promise<Found> {
    const parsed = parseGitAddress(address);
    const checkout = await this.remotes.checkout(parsed, this.options);
    const { commit, followsBranch } = checkout;
    const files = this.stage.remotes.get(address)?.moving?.files ?? new Map<string, string>();
    const moving = followsBranch ? { remote: parsed.remote, files } : undefined;
    this.stage.remotes.set(address, { address: shownAddress(address), commit, moving });
    const entryAt: Checkout['entryAt'] = async (path) => {
      const entry = await checkout.entryAt(path);
      if (moving && typeof entry === 'object') files.set(path, lazyFile(entry).id);
      return entry;
    };
    // Each address has a root of its own, or kustomize would take a base above its overlay for a cycle.
    const root = `tree-${digestOf([commit, parsed.directory, parsed.remote, parsed.ref ?? ''])}`;
    const source = { repo: parsed.remote, ref: parsed.ref ?? undefined };
    const found = await inMount(
      { tree: treeOfCheckout({ ...checkout, entryAt }), root, label: `${parsed.remote}//`, source },
      '',
      parsed.directory,
    );
    return found.type === 'file'
      ? { type: 'file', file: found.file, origin: { ...source, path: parsed.directory } }
      : found;
  }
}

async function inMount(mount: Mount, folder: string, relative: string): Promise<Found> {
  const path = await realPath(mount.tree, folder, relative);
  const entry = await mount.tree(path);
  if (entry === undefined) throw new VerandaError('not-found', 'no-such-file', 'There is no such file or folder.');
  return entry === 'folder' ? { type: 'folder', mount, path } : { type: 'file', file: entry, path };
}

/** A web server that is no git host fails in many ways, but these answers show that git was understood. */
function isNoRepository(error: unknown): boolean {
  const understood = ['no-such-file', 'timeout', 'host-not-allowed', 'other-repository'];
  return error instanceof VerandaError && !understood.includes(error.code);
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-reference', message);
}
