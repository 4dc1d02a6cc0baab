import type { Clock } from '@veranda/store';
import { rememberedAsync } from '../../basics/promises';
import type { Repository } from '../../catalog/repository';
import type { Revision } from '../../catalog/revision';
import type { PastPromotion, PromotionRecords } from '../../records/promotions';

interface Deps {
  readonly promotions: PromotionRecords;
  readonly clock: Clock;
}

/** A promotion is noted before its draft is written, and another replica may not have seen that yet. */
const FORGOTTEN_AFTER_MS = 24 * 60 * 60_000;

/** Those that count, newest first. */
export async function publishedPromotions(deps: Deps, repository: Repository): Promise<PastPromotion[]> {
  const all = await deps.promotions.into(repository.settings.name);
  const now = await Promise.all(all.map((it) => asItStands(deps, repository, it)));
  return now.flatMap((it) => (it && !it.draft ? it : []));
}

/** Stores what has become of the drafts, since a commit of the package `.` soon cannot be found by its draft's name. */
export async function noteLandings(deps: Deps, repository: Repository): Promise<void> {
  const { name } = repository.settings;
  const changes = new Map<string, PastPromotion | undefined>();
  for (const item of repository.state === 'ready' ? await deps.promotions.into(name) : []) {
    const now = await asItStands(deps, repository, item);
    if (now !== item) changes.set(JSON.stringify(item), now);
  }
  if (changes.size === 0) return;
  await deps.promotions.change(name, (items) =>
    items.flatMap((it) => (changes.has(JSON.stringify(it)) ? (changes.get(JSON.stringify(it)) ?? []) : it)),
  );
}

/** Undefined if its draft is gone, or is now another of that name. */
async function asItStands(
  { clock }: Deps,
  repository: Repository,
  item: PastPromotion,
): Promise<PastPromotion | undefined> {
  const { draft, ...rest } = item;
  if (!draft) return item;
  const revision = await repository.findAlsoPast(draft.id);
  if (revision?.isPublished === false) return (await wordsOf(revision)).includes(draft.mark) ? item : undefined;
  // A commit of the package `.` keeps its draft's name, and none of its steps. Git counts in whole seconds.
  const isOurs = revision?.isPlain
    ? Date.parse(revision.stored.updatedAt) > Date.parse(item.at) - 1000
    : revision && (await wordsOf(revision)).includes(draft.mark);
  if (revision && isOurs) return { ...rest, landed: revision.stored.lock.commit };
  return clock.now() - Date.parse(item.at) > FORGOTTEN_AFTER_MS ? undefined : item;
}

const wordsOf = rememberedAsync(async (revision: Revision) =>
  (await revision.history()).map(({ message }) => message).join(),
);
