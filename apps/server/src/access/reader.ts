import { VerandaError } from '@veranda/krm';
import { READS_ALL, type Reader, readerFor, secretsByBuilds } from '@veranda/workflow';
import type { Backend } from '../backend';
import type { Access } from './roles';

/** The backend as one request has it. */
export interface HeldBackend extends Backend {
  readonly reader: Reader;
}

/**
 * What a person may read. Where the answer `isMasked` they only look at a package that they
 * cannot change, so they cannot have its build turn a base's secret into something that is not masked.
 */

export function readerOf(backend: Backend, access: Access, isMasked = false): Reader {
  if (access.hasEverywhere('author')) return READS_ALL;
  return readerFor(backend.catalog, backend.compute, {
    sees: (name) => (name === undefined ? access.everywhere !== undefined : access.sees(name)),
    seesSecrets: (name) => isMasked || (name === undefined ? access.seesAllSecrets : access.seesSecrets(name)),
    async fillSecrets(revision, files): Promise<boolean> {
      const found = await secretsByBuilds(backend, revision, { subjects: [...files.keys()], onlyCertain: true });
      return [...files.keys()].some((path) => found.values.has(path));
    },
    closedRemote: backend.controlUrl,
    refusal: (needed) => access.refusal(needed),
    secretsRefusal: (holder) =>
      new VerandaError(
        'forbidden',
        'holds-secrets',
        `${holder} holds Secret values, which a viewer may not see, and so may not copy or build on. Ask one of its authors to do this. If they are only placeholders, whoever runs Veranda can add \`secrets: true\` to your role there.`,
      ),
  });
}
