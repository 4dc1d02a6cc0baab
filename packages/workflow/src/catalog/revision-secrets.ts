import { type Compute, type Files, remembered, VerandaError } from '@veranda/krm';
import { loadFiles, MERGE_RECORD, pathsWithin, type Snapshot, type Surroundings } from '@veranda/store';
import { RepositoryLayout } from '@veranda/targets';
import { decodeMerges } from '../merging/merge-record';
import { versionsIn } from '../merging/merge-secrets';
import { type FoundSecrets, findSecrets, NO_SECRETS, uniteSecrets } from '../secrets/find-secrets';
import { Secrets } from '../secrets/secrets';
import { currentOf, type Revision } from './revision';

/** A release that deletes a Secret may keep the setter that filled it. */
const EARLIER_RELEASES = 5;

const known = remembered((_revision: Revision): { alone?: FoundSecrets; withOthers?: FoundSecrets } => ({}));

export async function secretsOf(compute: Compute, revisions: readonly Revision[]): Promise<FoundSecrets> {
  const found = [...new Set(revisions)].map(async (revision) => {
    known(revision).withOthers ??= await secretsWith(compute, revision);
    return known(revision).withOthers ?? NO_SECRETS;
  });
  return uniteSecrets(await Promise.all(found));
}

/** Those of a revision, and of `more` that is made of it or was once in it. */
export async function secretsWith(compute: Compute, revision: Revision, ...more: Files[]): Promise<FoundSecrets> {
  const context = revision.isPlain
    ? await Promise.all(
        statesOfPlain(await revision.surroundings()).map((state) => secretSources(compute, revision, state)),
      )
    : [];
  return compute(
    findStoredSecrets,
    [await revision.files(), ...context, ...more],
    revision.isPlain ? NO_SECRETS : await earlierSecrets(compute, revision),
  );
}

/** Undoing a commit quotes the branch as it is now. */
function statesOfPlain({ own, before, current }: Surroundings): Snapshot[] {
  return [...new Set([own, before, current])];
}

/** The files of a plain package that hold a Secret or go into one, and so tell what is secret in any other. */
export async function secretSources(
  compute: Compute,
  { folder }: Pick<Revision, 'folder'>,
  snapshot: Snapshot,
): Promise<Files> {
  return loadFiles(
    snapshot,
    pathsWithin((await RepositoryLayout.of(snapshot, compute)).secretSources(), folder),
    folder,
  );
}

/** Those of the branch, and of the releases before a revision. */
export async function earlierSecrets(compute: Compute, revision: Revision): Promise<FoundSecrets> {
  if (revision.isPlain) return secretsOf(compute, [revision]);
  const { siblings, stored } = revision;
  const isEarlier = ({ stored: { revision: number } }: Revision): boolean =>
    number > 0 && (stored.revision <= 0 || number < stored.revision);
  const others = new Set([currentOf(siblings) ?? revision, ...siblings.filter(isEarlier).slice(0, EARLIER_RELEASES)]);
  others.delete(revision);
  return uniteSecrets(await Promise.all([...others].map((other) => secretsAlone(compute, other))));
}

/** One version that is past a limit must not close the others. */
async function secretsAlone(compute: Compute, revision: Revision): Promise<FoundSecrets> {
  try {
    known(revision).alone ??= await compute(findStoredSecrets, [await revision.files()], NO_SECRETS);
  } catch (error) {
    if (!(error instanceof VerandaError && error.kind === 'too-large')) throw error;
  }
  return known(revision).alone ?? NO_SECRETS;
}

/** Files of a revision, or made of it, with stand-ins for their secret values. */
export async function withoutSecrets(
  compute: Compute,
  revision: Revision,
  files: Files,
  version?: string,
  byBuilds = NO_SECRETS,
): Promise<Files> {
  const then =
    revision.isPlain && version !== undefined
      ? [await secretSources(compute, revision, (await revision.surroundings(version)).own)]
      : [];
  const found = await secretsWith(compute, revision, files, ...then);
  return compute(maskFiles, uniteSecrets([found, byBuilds]), files);
}

/** What another program said of these files, fit to be recorded and shown to anyone. */
export async function withoutQuotes(compute: Compute, words: string, files: Files): Promise<string> {
  return new Secrets(await compute(findStoredSecrets, [files], NO_SECRETS)).message(words);
}

export async function findStoredSecrets(versions: readonly Files[], earlier: FoundSecrets): Promise<FoundSecrets> {
  return findSecrets([...versions, ...(await Promise.all(versions.map(mergedIn))).flat()], earlier);
}

export function maskFiles(found: FoundSecrets, files: Files): Files {
  return new Secrets(found).files(files);
}

/** A damaged record is reported where its conflicts are shown, and nothing can quote it. */
async function mergedIn(files: Files): Promise<Files[]> {
  try {
    return (await decodeMerges(files.get(MERGE_RECORD))).flatMap(versionsIn);
  } catch {
    return [];
  }
}
