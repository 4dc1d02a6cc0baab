import { CHART_FILE, folderOf, isInside, joinPaths, remembered } from '@veranda/krm';
import { remoteKey, type Snapshot } from '@veranda/store';
import { filesKeyOf, filesReadBy, type Target } from '@veranda/targets';
import { branchRevisionOf, type Revision } from '../../catalog/revision';
import type { Place } from '../../records/promotions';
import { indexOf, targetNamed } from '../../targets/indexes';
import { cannotEdit } from '../kinds/kind';
import { branchAround, homeOf } from '../package-targets';
import type { EditDeps } from '../plan';

/** One end of a promotion, as its branch has it. */
export interface Environment {
  readonly place: Place;
  readonly label: string;
  readonly revision: Revision;
  readonly snapshot: Snapshot;
  /** The target whose files it is written in. Undefined for a whole package. */
  readonly home: Target | undefined;
  /** What that reads. */
  readonly inputs: readonly string[];
  /** From the git root. */
  readonly folder: string;
  /** Whether a path from the git root belongs to its package. */
  owns(path: string): boolean;
}

export async function environmentAt(deps: EditDeps, asked: Place): Promise<Environment> {
  const repository = await deps.catalog.repository(asked.repository);
  const revision = branchRevisionOf(repository, asked.package);
  const { snapshot, owns } = await branchAround(revision);
  const all = asked.target === undefined ? [] : await (await indexOf(deps, revision, snapshot)).all();
  const key = asked.target && environmentKeyOf(targetNamed(all, asked.target, revision));
  const first = all.find((it) => environmentKeyOf(it) === key);
  const written = first && homeOf(first);
  const isWhole = !written || (!revision.isPlain && written.path === revision.folder && !written.valuesFile);
  const place = { repository: asked.repository, package: asked.package, target: isWhole ? undefined : written.name };
  const name = place.target ?? (place.package === '.' ? '' : place.package);
  return {
    place,
    label: name === '' ? place.repository : `${place.repository}/${name}`,
    revision,
    snapshot,
    home: isWhole ? undefined : written,
    inputs: isWhole ? [] : filesReadBy(written),
    folder: isWhole ? revision.folder : written.path,
    owns,
  };
}

/** Equal for the targets that are one environment, such as an overlay and the same overlay as Flux deploys it. */
export const environmentKeyOf = remembered((target: Target): string => filesKeyOf(homeOf(target)));

export function relationOf(from: Environment, to: Environment): 'branch' | 'remote' | 'none' {
  const [a, b] = [from.revision.repository.settings, to.revision.repository.settings];
  if (remoteKey(a.url) !== remoteKey(b.url)) return 'none';
  return a.branch === b.branch ? 'branch' : 'remote';
}

/** Which file of one environment stands for which of another. Paths count from the git root. */
export interface Pairing {
  /** Where a file of the source goes. Undefined for one that both read, or that has no place there. */
  placeOf(path: string): string | undefined;
  /** The files and folders whose history is that of the source, and of the destination. */
  readonly roots: Readonly<Record<'from' | 'to', readonly string[]>>;
  /** The files that only the source reads, and that have no place. */
  readonly strays: readonly string[];
}

export function pairingOf(from: Environment, to: Environment): Pairing {
  const isOneBranch = relationOf(from, to) === 'branch';
  if (Boolean(from.home) !== Boolean(to.home) || (!from.home && from.revision.isPlain !== to.revision.isPlain))
    throw cannotEdit(
      `${from.label} and ${to.label} are not laid out alike. Compare them, and promote chosen differences.`,
    );
  const alongside = (path: string): string => joinPaths(to.folder, ...stepsBetween(from.folder, path));
  if (!from.home || !to.home) {
    if (isOneBranch && from.folder === to.folder) throw cannotEdit(`${to.label} is the source itself.`);
    const placeOf = (path: string): string | undefined =>
      from.owns(path) && to.owns(alongside(path)) ? alongside(path) : undefined;
    return { placeOf, roots: { from: [from.folder], to: [to.folder] }, strays: [] };
  }

  const [theirs, ours] = [new Set(to.inputs), new Set(from.inputs)];
  const values = valuesPairs(from, to, alongside);
  const folders = new Set(to.inputs.map(folderOf));
  const placeOf = (path: string): string | undefined => {
    const place = values.get(path) ?? alongside(path);
    if ((isOneBranch && (theirs.has(path) || place === path)) || !from.owns(path) || !to.owns(place)) return undefined;
    // What the source no longer has was one of its files only if the destination reads the same.
    if (!ours.has(path)) return !from.snapshot.has(path) && theirs.has(place) ? place : undefined;
    const isWelcome = isInside(path, from.folder) || folders.has(folderOf(place)) || (!isOneBranch && place === path);
    return isWelcome || values.has(path) ? place : undefined;
  };
  const carried = from.inputs.filter(placeOf);
  if (carried.length === 0)
    throw cannotEdit(
      `${from.label} has no file of its own that ${to.label} has too. Compare them, and promote chosen differences.`,
    );
  const isOwnFolder = !isOneBranch || from.folder !== to.folder;
  const rootsOf = (folder: string, paths: readonly string[]): string[] =>
    isOwnFolder ? [folder, ...paths.filter((path) => !isInside(path, folder))] : [...paths];
  return {
    placeOf,
    roots: {
      from: rootsOf(from.folder, carried),
      to: rootsOf(
        to.folder,
        carried.flatMap((it) => placeOf(it) ?? []),
      ),
    },
    strays: from.inputs.filter((path) => !placeOf(path) && !(isOneBranch && theirs.has(path))),
  };
}

/** Values files go by their environment's name, so those that have no namesake are paired in their order. */
function valuesPairs(from: Environment, to: Environment, alongside: (path: string) => string): Map<string, string> {
  const [ours, theirs] = [from.inputs, to.inputs];
  const [images, known] = [new Set(ours.map(alongside)), new Set(theirs)];
  const shared = new Set(relationOf(from, to) === 'branch' ? ours.filter((path) => known.has(path)) : []);
  // Beside a chart that both share, whatever only one of them reads holds its values.
  const isValues = (path: string): boolean =>
    !shared.has(path) && (shared.has(joinPaths(from.folder, CHART_FILE)) || /values.*\.ya?ml$/i.test(path));
  const left = ours.filter((path) => isValues(path) && !known.has(alongside(path)));
  const right = theirs.filter((path) => isValues(path) && !images.has(path));
  return new Map(left.length === right.length ? left.map((path, at) => [path, right[at] as string]) : []);
}

/** The way from a folder to a path, with `..` for each step up. */
function stepsBetween(folder: string, path: string): string[] {
  const [above, steps] = [folder.split('/').filter(Boolean), path.split('/')];
  const differs = above.findIndex((name, at) => name !== steps[at]);
  const common = differs < 0 ? above.length : differs;
  return [...above.slice(common).map(() => '..'), ...steps.slice(common)];
}
