import {
  type Compute,
  type Files,
  folderOf,
  isAtOrInside,
  joinPaths,
  KPTFILE,
  relativeTo,
  sameFiles,
  VerandaError,
} from '@veranda/krm';
import { isObjectId, type PackageSource, sameRemote } from '@veranda/store';
import { NO_SECRETS } from '../secrets/find-secrets';
import type { Catalog } from './catalog';
import type { Repository } from './repository';
import { currentOf, Revision } from './revision';
import { findStoredSecrets, maskFiles, secretSources, secretsOf, withoutSecrets } from './revision-secrets';

/** Whoever a piece of work reads for. */
export interface Reader {
  readonly readsAll: boolean;
  /**
   * Refuses a revision, or a path of a remote, that they may not read. With `copied`, these files of it would reach
   * them unmasked, so they must also be one who may see its Secret values, if it has any.
   */
  check(source: Revision | PackageSource, copied?: Files): Promise<void>;
}

/** Veranda itself, and whoever is an author everywhere. */
export const READS_ALL: Reader = { readsAll: true, check: async () => undefined };

/** Each is asked about a repository by name, or about all of them at once. */
export interface ReaderRights {
  sees(repository: string | undefined): boolean;
  seesSecrets(repository: string | undefined): boolean;
  /** The control repository, unless they may read all of it. */
  readonly closedRemote: string | undefined;
  /** Whether a build puts a value of these files of a revision into a Secret. */
  fillSecrets(revision: Revision, files: Files): Promise<boolean>;
  refusal(needed: string): Error;
  secretsRefusal(holder: string): Error;
}

/**
 * Veranda holds the credentials of every registered remote, and a package can name any address as its upstream or as a
 * remote base. This keeps that from being a way into another team's folder.
 */
export function readerFor(catalog: Catalog, compute: Compute, rights: ReaderRights): Reader {
  const nameOf = ({ settings }: Repository): string => settings.name;

  const checkRevision = async (revision: Revision, copied: Files | undefined): Promise<void> => {
    const name = nameOf(revision.repository);
    if (!rights.sees(name)) throw rights.refusal(`viewer in "${name}"`);
    if (!copied || rights.seesSecrets(name)) return;
    if (
      !sameFiles(copied, await withoutSecrets(compute, revision, copied)) ||
      (await rights.fillSecrets(revision, copied))
    )
      throw rights.secretsRefusal(revision.label);
  };

  const checkPath = async (source: PackageSource, copied: Files | undefined): Promise<void> => {
    const registered = catalog.repositoriesAt(source.repo);
    const isControl = rights.closedRemote !== undefined && sameRemote(source.repo, rights.closedRemote);
    if (registered.length === 0 && !isControl) return;
    const path = joinPaths(source.directory);
    const holders = registered.filter(({ settings }) => isAtOrInside(path, settings.directory));
    const grants = (has: ReaderRights['sees']): boolean => {
      if (has(undefined) && !isControl) return true;
      const own = holders.filter((it) => has(nameOf(it)));
      const isOwnBranch = ({ settings }: Repository): boolean =>
        own.some((it) => it.settings.branch === settings.branch);
      return !isControl && holders.every(isOwnBranch) ? own.length > 0 : own.some((it) => isVersionOf(it, source));
    };
    const place = `${source.repo}//${path}`;
    if (!grants(rights.sees)) throw rights.refusal(`viewer in a repository that holds ${place}`);
    if (!copied || grants(rights.seesSecrets)) return;
    // A file of a package may be secret because of another, as a setter's is.
    const around = await secretsOf(
      compute,
      holders.flatMap((it) => packagesAround(it, path)),
    );
    const own = await compute(findStoredSecrets, [copied], NO_SECRETS);
    // A remote base is read file by file, so the files of its generators are yet to come.
    const leadsToSecrets = copied.has(path) && own.whole.length > 0;
    const inPlain = await Promise.all(holders.map(({ plain }) => plain && hasSecretsAt(compute, plain, path)));
    if (
      around.values.size > 0 ||
      leadsToSecrets ||
      inPlain.includes(true) ||
      !sameFiles(copied, await compute(maskFiles, own, copied))
    )
      throw rights.secretsRefusal(place);
    for (const home of holders.flatMap((it) => homesOf(it, path))) {
      // A single file comes under its whole path.
      const fromHome = (name: string): string => relativeTo(name === path ? path : joinPaths(path, name), home.folder);
      if (await rights.fillSecrets(home, new Map([...copied].map(([name, file]) => [fromHome(name), file]))))
        throw rights.secretsRefusal(place);
    }
  };

  return {
    readsAll: false,
    check: (source, copied) => (source instanceof Revision ? checkRevision(source, copied) : checkPath(source, copied)),
  };
}

/** Someone who sees one repository and no other, so that what is read for them can be shown to any of its viewers. */
export function readerOfOne(catalog: Catalog, compute: Compute, repository: string, closedRemote: string): Reader {
  const sees = (name: string | undefined): boolean => name === repository;
  const refusal = (): Error =>
    new VerandaError(
      'forbidden',
      'forbidden',
      'It builds on another repository. Open it to build it with your own role.',
    );
  return readerFor(catalog, compute, {
    sees,
    seesSecrets: sees,
    fillSecrets: async () => true,
    closedRemote,
    refusal,
    secretsRefusal: refusal,
  });
}

/** Where branches of one folder have different readers. Nobody can guess a whole commit id, so that tells enough. */
function isVersionOf({ settings, revisions }: Repository, { ref, commit }: PackageSource): boolean {
  if (commit) return isObjectId(commit);
  return (
    ref !== undefined &&
    (isObjectId(ref) || ref === settings.branch || revisions.some(({ stored }) => stored.lock.ref === ref))
  );
}

function packagesAround({ settings, packages }: Repository, path: string): Revision[] {
  const found: Revision[] = [];
  for (let folder = path === settings.directory ? '' : relativeTo(path, settings.directory); folder !== ''; ) {
    folder = folderOf(folder);
    const current = currentOf(packages.get(folder || '.') ?? []);
    if (current && !current.isPlain) found.push(current);
  }
  return found;
}

/** The kpt packages at and around a path, or else the package `.`. */
function homesOf(repository: Repository, path: string): Revision[] {
  const packages = packagesAround(repository, joinPaths(path, KPTFILE));
  return packages.length > 0 || !repository.plain ? packages : [repository.plain];
}

/** The package `.` may be a whole repository, so only what is secret at `path` counts. */
async function hasSecretsAt(compute: Compute, plain: Revision, path: string): Promise<boolean> {
  const isThere = (file: string): boolean => isAtOrInside(joinPaths(plain.folder, file), path);
  const sources = await secretSources(compute, plain, (await plain.surroundings()).own);
  const files = new Map([...sources].filter(([file]) => isThere(file)));
  return files.size > 0 && !sameFiles(files, await withoutSecrets(compute, plain, files));
}
