import type { Files } from '@veranda/krm';
import { type FillingDeps, type Revision, type Shown, withoutAnySecrets } from '@veranda/workflow';
import type { Access } from './roles';

/** Files of a revision as a person may see them. */
export async function shownFiles(
  deps: FillingDeps,
  access: Access,
  revision: Revision,
  files: Files,
  shown?: Partial<Shown>,
): Promise<Files> {
  return access.seesSecrets(revision.repository.settings.name)
    ? files
    : withoutAnySecrets(deps, revision, files, shown);
}
