import { baseNameOf, ensureMap, type Files, KPTFILE, sameFile, VerandaError } from '@veranda/krm';
import type { Revision } from '../catalog/revision';
import type { Intent, Services } from '../services';
import { plainFiles, readContent, revisionAsSeen, saveContent } from './draft-content';
import { type Destination, newPackageFiles, withKptfile } from './package-files';

/** Gives a draft the files of an upload. Its Kptfile stays if the upload has none. */
export async function replaceFiles(services: Services, intent: Intent, uploaded: Files): Promise<Revision> {
  const draft = await revisionAsSeen(services, intent, 'Draft');
  const { files, merges } = await readContent(draft);
  return saveContent(services, draft, { files: replaced(files, uploaded), merges }, intent);
}

/** The first files of a package that begins with an upload. Its Kptfile is named after the package. */
export function uploadedPackage(uploaded: Files, destination: Destination): Files {
  return withKptfile(replaced(newPackageFiles(destination, ''), uploaded), (kptfile) => {
    ensureMap(kptfile, 'metadata').name = baseNameOf(destination.package);
  });
}

function replaced(current: Files, uploaded: Files): Files {
  for (const [path, file] of uploaded) {
    if (file.mode !== 'symlink' || sameFile(file, current.get(path))) continue;
    const message = `${JSON.stringify(path)} is a symlink. Put the file itself in the archive.`;
    throw new VerandaError('invalid', 'bad-path', message);
  }
  // No archive can hold a submodule, so leaving one out does not ask to delete it.
  const kept = [...current].filter(([path, { mode }]) => path === KPTFILE || mode === 'submodule');
  return plainFiles(new Map([...kept, ...uploaded]));
}
