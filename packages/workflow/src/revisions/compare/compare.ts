import { isDeepStrictEqual } from 'node:util';
import { type Compute, comparePaths, type Files, type PackageFile, sameFile, sameFiles, textOf } from '@veranda/krm';
import { type Change, diffPackages, formatSteps } from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import { differingPaths, loadFiles, notWhole } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import type { ComputeDeps } from '../../basics/dependencies';
import type { CatalogDeps } from '../../catalog/catalog';
import { requireUpstream } from '../../catalog/content';
import { type FetchDeps, fetchLocked } from '../../catalog/lineage';
import type { Revision } from '../../catalog/revision';
import { earlierSecrets } from '../../catalog/revision-secrets';
import { isRelease } from '../../catalog/tag-order';
import { withoutMarks } from '../../files/marks/without-marks';
import { plainFiles } from '../../files/plain-files';
import { type FoundSecrets, findSecrets, NO_SECRETS } from '../../secrets/find-secrets';
import { Secrets } from '../../secrets/secrets';
import { type AttributedChange, attributeChanges } from './pipeline-effects';

export interface CompareDeps extends FetchDeps, ComputeDeps {
  readonly comparer: Comparer;
}

export interface ComparedFile extends PackageFile {
  /** Its text without secret values, if it holds any. */
  readonly masked: string | undefined;
}

export interface Comparison {
  /** What the revision is compared with, in words; undefined if all of it is new. */
  readonly against: string | undefined;
  readonly files: readonly { readonly path: string; readonly before?: ComparedFile; readonly after?: ComparedFile }[];
  readonly changes: readonly (AttributedChange & { readonly secret: boolean })[];
}

export interface Reference {
  readonly label: string;
  readonly files: Files;
}

/** `against` is a revision's id or `upstream`. By default it is what a draft began from, or the revision before. */
export async function compareRevision(deps: CompareDeps, asked: Revision, against?: string): Promise<Comparison> {
  const revision = await readyToCompare(deps, asked, against);
  const reference = await referenceFor(deps, revision, against);
  const [before, after] = [plainFiles(reference?.files ?? new Map()), plainFiles(await revision.files())];
  const known = await earlierSecrets(deps.compute, revision);
  return { against: reference?.label, ...(await deps.comparer.compare(before, after, known)) };
}

/** Two states of a plain package are compared in all that differs between them. */
async function readyToCompare(
  { catalog }: CatalogDeps,
  revision: Revision,
  against: string | undefined,
): Promise<Revision> {
  if (!revision.isPlain || against === undefined || against === 'upstream') return revision;
  const [{ own }, { own: theirs }] = await Promise.all([
    revision.surroundings(),
    (await catalog.revision(against)).surroundings(),
  ]);
  return revision.including(revision.ownAmong(differingPaths(theirs, own), theirs, own));
}

interface Compared {
  readonly before: Files;
  readonly known: FoundSecrets;
  readonly comparison: Omit<Comparison, 'against'>;
}

/** In characters. Less is compared again in a moment. */
const KEPT_FROM = 500_000;

export class Comparer {
  /** The last few of large packages, by their later side, for as long as a review goes back and forth between tabs. */
  private readonly recent = new LRUCache<Files, Compared>({ max: 2, ttl: 120_000, ttlAutopurge: true });

  constructor(
    private readonly compute: Compute,
    private readonly render: Renderer,
  ) {}

  async compare(before: Files, after: Files, known = NO_SECRETS): Promise<Omit<Comparison, 'against'>> {
    const last = this.recent.get(after);
    if (last && sameFiles(last.before, before) && isDeepStrictEqual(last.known, known)) return last.comparison;
    const comparison = await this.compute(comparisonOf, this.render, before, after, known);
    const size = [...after.values()].reduce((sum, { content }) => sum + content.length, 0);
    if (size >= KEPT_FROM) this.recent.set(after, { before, known, comparison });
    return comparison;
  }
}

export async function comparisonOf(
  /** Without it, no change is traced to a pipeline. */
  render: Renderer | undefined,
  before: Files,
  after: Files,
  /** What other versions, or the sources of a build, show to be secret. */
  known: FoundSecrets,
): Promise<Omit<Comparison, 'against'>> {
  const secrets = new Secrets(findSecrets([before, after], known));
  const fileIn = (side: Files, path: string): ComparedFile | undefined => {
    const file = side.get(path);
    return file && { ...file, masked: secrets.maskedOrNot(path, textOf(file) ?? '') };
  };
  const files = [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => !sameFile(before.get(path), after.get(path)))
    .sort(comparePaths)
    .map((path) => ({ path, before: fileIn(before, path), after: fileIn(after, path) }));
  const inAfter = secretFinder(new Map(files.map(({ path, after }) => [path, after])));
  const inBefore = secretFinder(new Map(files.map(({ path, before }) => [path, before])));
  // A changed value is placed only in the new text. The reverse diff places it in the old.
  const undone = files.some((file) => file.before?.masked) ? diffPackages(after, before) : [];
  const wereSecret = new Set(undone.filter((undo) => undo.change === 'changed' && inBefore(undo)).map(fieldKey));
  const found = diffPackages(before, after);
  const changes = render
    ? await attributeChanges(render, before, after, found)
    : found.map((change) => ({ ...change, setBy: null }));
  return {
    files,
    changes: changes.map((change) => ({
      ...change,
      secret: change.change === 'removed' ? inBefore(change) : inAfter(change) || wereSecret.has(fieldKey(change)),
    })),
  };
}

/** Without the resource, whose name and file may differ between the sides. That can only mask too much. */
function fieldKey({ path }: Change): string {
  return formatSteps(path);
}

/** Whether any line of a change is one that masking alters. */
function secretFinder(files: ReadonlyMap<string, ComparedFile | undefined>): (change: Change) => boolean {
  const altered = new Map<string, boolean[]>();
  for (const [path, file] of files) {
    if (file?.masked === undefined) continue;
    const lines = textOf(file)?.split('\n');
    altered.set(
      path,
      file.masked.split('\n').map((line, index) => line !== lines?.[index]),
    );
  }
  return ({ place }) =>
    (place &&
      altered
        .get(place.file)
        ?.slice(place.line - 1, place.endLine)
        .includes(true)) ??
    false;
}

export async function referenceFor(
  deps: FetchDeps,
  revision: Revision,
  against: string | undefined,
): Promise<Reference | undefined> {
  if (against === 'upstream') {
    const lock = requireUpstream(deps, revision);
    return { label: `upstream ${lock.ref}`, files: (await fetchLocked(deps, lock, 'shown')).files };
  }
  if (against !== undefined) {
    const other = await deps.catalog.revision(against);
    const home = other.repository === revision.repository ? '' : `${other.repository.settings.name} / `;
    if (other.isPlain !== revision.isPlain || (other.isPlain && home !== ''))
      throw notWhole((other.isPlain ? other : revision).stored);
    const paths = await revision.paths();
    const files = paths ? await loadFiles((await other.surroundings()).own, paths, other.folder) : await other.files();
    return { label: home + other.label, files };
  }
  if (revision.isPlain) {
    const { branch } = revision.repository.settings;
    return {
      label: revision.isPublished ? `${branch} before it` : `the branch ${branch}`,
      files: (await revision.heldBefore()) ?? new Map(),
    };
  }

  const releases = revision.siblings.filter(({ stored }) => isRelease(stored));
  if (revision.isPublished) {
    // They are in order from the newest. What is none of them is compared with the first.
    const previous = releases[releases.findIndex(({ id }) => id === revision.id) + 1];
    return previous && { label: previous.label, files: await previous.files() };
  }
  // Not the revision that it was copied from: the approver must see all that approving would undo.
  const { began: held, stale } = await revision.baseline();
  if (!held) return undefined;
  const began = withoutMarks(held);
  const [latest] = releases;
  if (latest && sameFiles(began, await latest.files())) return { label: latest.label, files: began };
  return {
    label: stale ? 'what was published when it began' : `the branch ${revision.repository.settings.branch}`,
    files: began,
  };
}
