import { type Files, type PackageFile, remembered, withTexts } from '@veranda/krm';
import type { ControlRepository } from '@veranda/store';
import { z } from 'zod';
import { batched } from '../basics/shared-run';
import { RECORD_KEEPER } from './authors';
import { readRecord, recordText } from './record-file';

/** A package, or one of its targets. */
export const place = z.object({ repository: z.string(), package: z.string(), target: z.string().optional() });

const promotion = z.object({
  from: place,
  to: place,
  /** The state of `from` that was promoted. */
  commit: z.string(),
  /** That of the promotion which counted as the last one then. */
  follows: z.string().optional(),
  at: z.string(),
  /** The draft that holds it, and a line of that draft's first step. It counts only once that is published. */
  draft: z.object({ id: z.string(), mark: z.string() }).optional(),
  /** The commit that published it. */
  landed: z.string().optional(),
});

const schema = z.object({ format: z.literal(1), items: z.array(promotion) });

export type Place = z.infer<typeof place>;
export type PastPromotion = z.infer<typeof promotion>;

type Edit = (items: readonly PastPromotion[]) => readonly PastPromotion[];

const FOLDER = 'promotions/';
/** For each pair. The earlier ones count again if the later ones are rolled back. */
const MOST_KEPT = 10;

function keyOfPlace({ repository, package: name, target = '' }: Place): string {
  return JSON.stringify([repository, name, target]);
}

export function keyOfPair({ from, to }: Pick<PastPromotion, 'from' | 'to'>): string {
  return keyOfPlace(from) + keyOfPlace(to);
}

/** What has been promoted into each repository, newest first. */
export class PromotionRecords {
  private readonly writeTogether = batched((edits: [string, Edit][]) =>
    this.branch.update(RECORD_KEEPER, 'Note promotions', (files) => {
      const edited = new Map<string, readonly PastPromotion[]>();
      for (const [name, edit] of edits) edited.set(name, edit(edited.get(name) ?? itemsIn(files, name)));
      return withTexts(
        files,
        [...edited].map(([name, items]) => [
          pathOf(name),
          items.length > 0 ? recordText({ format: 1, items: latest(items) }) : null,
        ]),
      );
    }),
  );

  constructor(private readonly branch: ControlRepository) {}

  async into(repository: string): Promise<readonly PastPromotion[]> {
    return itemsIn(await this.branch.read(), repository);
  }

  /** They take the place of what was noted for a draft of the same name that was never published. */
  add(repository: string, added: readonly PastPromotion[]): Promise<void> {
    const drafts = new Set(added.flatMap(({ draft }) => draft?.id ?? []));
    return this.change(repository, (items) => [
      ...added,
      ...items.filter(({ draft }) => !draft || !drafts.has(draft.id)),
    ]);
  }

  change(repository: string, edit: Edit): Promise<void> {
    return this.writeTogether([repository, edit]);
  }
}

function latest(items: readonly PastPromotion[]): PastPromotion[] {
  const counts = new Map<string, number>();
  return items.filter((item) => {
    if (item.draft) return true;
    const count = (counts.get(keyOfPair(item)) ?? 0) + 1;
    counts.set(keyOfPair(item), count);
    return count <= MOST_KEPT;
  });
}

function pathOf(repository: string): string {
  return `${FOLDER}${repository}.json`;
}

const parse = remembered((file: PackageFile) => readRecord(schema, file)?.items ?? []);

function itemsIn(files: Files, repository: string): readonly PastPromotion[] {
  const file = files.get(pathOf(repository));
  return file ? parse(file) : [];
}
