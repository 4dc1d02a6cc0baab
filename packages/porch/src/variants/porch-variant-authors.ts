import { type Files, withTexts } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import {
  addressOf,
  type Catalog,
  type PackageAddress,
  type Revision,
  readRecord,
  recordedActor,
  recordText,
  workspaceNumber,
} from '@veranda/workflow';
import { z } from 'zod';

/**
 * A cluster keeps no history of its variants, so each change made from here is noted. Porch's controller numbers its
 * drafts, and puts a change into the one that is open or into the next: `upTo` is the number of that next one.
 */
const notes = z.array(z.object({ by: recordedActor, after: z.int(), upTo: z.int() }));

const pathOf = (address: PackageAddress): string => `variant-authors/${addressOf(address)}.json`;

export function withPorchAuthor(files: Files, catalog: Catalog, packages: readonly PackageAddress[], by: Actor): Files {
  const texts = packages.map((address) => {
    const siblings = catalog.find(address.repo)?.packages.get(address.package) ?? [];
    const after = highestOf(siblings.filter(({ isPublished }) => isPublished));
    const open = (readRecord(notes, files.get(pathOf(address))) ?? []).filter(({ upTo }) => upTo > after);
    return [pathOf(address), recordText([...open, { by, after, upTo: highestOf(siblings) + 1 }])] as const;
  });
  return withTexts(files, texts);
}

export function porchAuthorsIn(files: Files, { repository, stored }: Revision): Actor[] {
  const number = workspaceNumber(stored.workspace);
  const all = readRecord(notes, files.get(pathOf({ repo: repository.settings.name, package: stored.package }))) ?? [];
  return all.filter(({ after, upTo }) => number > after && number <= upTo).map(({ by }) => by);
}

function highestOf(revisions: readonly Revision[]): number {
  return Math.max(0, ...revisions.map(({ stored }) => workspaceNumber(stored.workspace)));
}
