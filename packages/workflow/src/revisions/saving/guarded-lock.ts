// A variant's reconciler follows a lock with Veranda's own rights, so where a lock leads is nobody's to choose freely.

import { isDeepStrictEqual } from 'node:util';
import {
  editKptfile,
  type Files,
  KPTFILE,
  parseYaml,
  readKptfile,
  textOf,
  VerandaError,
  valueAt,
  withTexts,
} from '@veranda/krm';
import { foldersMeant, type GitLock } from '@veranda/store';
import { type FetchDeps, fetchableLock, fetchLocked, upstreamRevisions } from '../../catalog/lineage';
import { latestOf, lockOf, type Revision } from '../../catalog/revision';

const kptfileOf = (files: Files): string => textOf(files.get(KPTFILE)) ?? '';
const lockIn = (files: Files): GitLock | undefined => lockOf(readKptfile(kptfileOf(files)).kptfile);

/** Only someone who may copy a folder can point a lock at it. */
export async function checkNewUpstream(deps: FetchDeps, files: Files, before?: Revision): Promise<void> {
  const { catalog, reader } = deps;
  const written = !reader.readsAll && lockIn(files);
  // The branch's lock comes with catching up, and was checked when it was written.
  const checked = before ? [before, ...before.siblings] : [];
  if (!written || checked.some(({ upstreamLock }) => isDeepStrictEqual(written, upstreamLock))) return;
  const lock = fetchableLock(catalog, written);
  // A draft saves with a lock that leads nowhere.
  const unlessLost = async (work: () => Promise<unknown>): Promise<boolean> =>
    work().then(
      () => true,
      (error: unknown) =>
        error instanceof VerandaError && ['not-found', 'invalid'].includes(error.kind) ? false : Promise.reject(error),
    );
  await unlessLost(async () => {
    for (const folder of foldersMeant(lock.directory, lock.ref)) {
      const source = { ...lock, directory: `/${folder}` };
      await reader.check(source);
      if (catalog.repositoriesAt(lock.repo).length === 0 || (await unlessLost(() => fetchLocked(deps, source))))
        continue;
      // Its ref may be made later, and is then likely to hold what the package holds now.
      const present = latestOf(upstreamRevisions(catalog, source));
      if (present) await reader.check(present, await present.files());
    }
  });
}

/** Undoes a pipeline's attempt to point the lock elsewhere. */
export function withLockOf(input: Files, rendered: Files): Files {
  if (kptfileOf(input) === kptfileOf(rendered) || isDeepStrictEqual(lockIn(input), lockIn(rendered))) return rendered;
  const document = parseYaml(kptfileOf(input)).parts.find((part) => part.document.root)?.document;
  const lock = valueAt(document?.value, ['upstreamLock']);
  const restored = editKptfile(kptfileOf(rendered), (kptfile) => {
    if (lock === undefined) delete kptfile.upstreamLock;
    else kptfile.upstreamLock = lock;
  });
  return withTexts(rendered, [[KPTFILE, restored]]);
}
