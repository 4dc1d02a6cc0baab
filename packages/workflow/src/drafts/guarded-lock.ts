// A variant's reconciler follows a lock with Veranda's own rights, so where a lock leads is nobody's to choose freely.
import { editKptfile, type Files, KPTFILE, parseYaml, readKptfile, textOf, valueAt, withTexts } from '@veranda/krm';
import type { Revision } from '../catalog/revision';
import type { Services } from '../services';

const kptfileOf = (files: Files): string => textOf(files.get(KPTFILE)) ?? '';
const lockedRemote = (files: Files): string | undefined =>
  readKptfile(kptfileOf(files)).kptfile.upstreamLock?.git?.repo;

/** Only someone who may read a repository can point a lock at it. */
export function checkNewUpstream({ checkReader }: Services, files: Files, before?: Revision): void {
  const remote = checkReader && lockedRemote(files);
  if (remote && remote !== before?.upstreamLock?.repo) checkReader(remote);
}

/** Undoes a pipeline's attempt to point the lock at another repository. */
export function withLockOf(input: Files, rendered: Files): Files {
  if (kptfileOf(input) === kptfileOf(rendered) || lockedRemote(input) === lockedRemote(rendered)) return rendered;
  const document = parseYaml(kptfileOf(input)).parts.find((part) => part.document.root)?.document;
  const lock = valueAt(document?.value, ['upstreamLock']);
  const restored = editKptfile(kptfileOf(rendered), (kptfile) => {
    if (lock === undefined) delete kptfile.upstreamLock;
    else kptfile.upstreamLock = lock;
  });
  return withTexts(rendered, [[KPTFILE, restored]]);
}
