import type { Files } from '@veranda/krm';
import { type ComputeDeps, type Revision, withoutSecrets } from '@veranda/workflow';
import type { Access } from './roles';

/** Files of a revision as a person may see them. */
export async function shownFiles(
  { compute }: ComputeDeps,
  access: Access,
  revision: Revision,
  files: Files,
  version?: string,
): Promise<Files> {
  return access.seesSecrets(revision.repository.settings.name)
    ? files
    : withoutSecrets(compute, revision, files, version);
}
