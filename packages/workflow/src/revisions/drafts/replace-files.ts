import { baseNameOf, comparePaths, ensureMap, type Files, KPTFILE, sameFile } from '@veranda/krm';
import { checkFiles, checkParsable } from '@veranda/store';
import { readContent } from '../../catalog/content';
import { type Intent, revisionAsSeen } from '../../catalog/intent';
import { type Revision, requireKpt } from '../../catalog/revision';
import type { RenderDeps } from '../../checks/output/rendering';
import { checkBroughtPaths, checkNewSymlinks } from '../../files/new-paths';
import { type Destination, newPackageFiles, withKptfile } from '../../files/package-files';
import { plainFiles } from '../../files/plain-files';
import { type SaveDeps, saveContent, storedForm } from '../saving/save-content';
import { findOverwritten, type Overwritten } from './overwritten';

/** What an upload would do to a draft's files. */
export interface UploadPlan {
  readonly added: string[];
  readonly changed: string[];
  readonly deleted: string[];
  readonly overwritten: Overwritten[];
}

/** Gives a draft the files of an upload. Its Kptfile stays if the upload has none. */
export async function replaceFiles(
  deps: SaveDeps,
  intent: Intent,
  uploaded: Files,
): Promise<{ revision: Revision; overwritten: Overwritten[] }> {
  const draft = requireKpt(await revisionAsSeen(deps, intent, 'Draft'));
  const { files: before, merges } = await readContent(draft);
  const sent = replaced(before, uploaded);
  const revision = await saveContent(deps, draft, { files: sent, merges }, intent);
  const stored = plainFiles(await revision.files());
  return { revision, overwritten: await findOverwritten(deps, draft.id, { before, sent, stored }) };
}

/** Judged after the render, which makes a generated file again that the upload lacks. */
export async function planUpload(deps: RenderDeps, intent: Intent, uploaded: Files): Promise<UploadPlan> {
  const draft = requireKpt(await revisionAsSeen(deps, intent, 'Draft'));
  const { files: before } = await readContent(draft);
  const sent = replaced(before, uploaded);
  checkFiles(sent);
  const stored = await storedForm(deps, draft.id, { files: sent, merges: [] }, { revision: draft });
  const paths = [...new Set([...before.keys(), ...stored.keys()])]
    .filter((path) => !sameFile(before.get(path), stored.get(path)))
    .sort(comparePaths);
  return {
    added: paths.filter((path) => !before.has(path)),
    changed: paths.filter((path) => before.has(path) && stored.has(path)),
    deleted: paths.filter((path) => !stored.has(path)),
    overwritten: await findOverwritten(deps, draft.id, { before, sent, stored }),
  };
}

/** The first files of a package that begins with an upload. Its Kptfile is named after the package. */
export function uploadedPackage(uploaded: Files, destination: Destination): Files {
  return withKptfile(replaced(newPackageFiles(destination, ''), uploaded), (kptfile) => {
    ensureMap(kptfile, 'metadata').name = baseNameOf(destination.package);
  });
}

function replaced(current: Files, uploaded: Files): Files {
  checkBroughtPaths(uploaded, current);
  checkNewSymlinks(uploaded, current);
  // No archive can hold a submodule, so leaving one out does not ask to delete it.
  const kept = [...current].filter(([path, { mode }]) => path === KPTFILE || mode === 'submodule');
  const files = new Map([...kept, ...uploaded]);
  checkParsable(files, current);
  return plainFiles(files);
}
