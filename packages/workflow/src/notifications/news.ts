import type { Files } from '@veranda/krm';
import { z } from 'zod';
import { countOf, natural } from '../basics/words';
import { type CatalogDeps, repositoryOf } from '../catalog/catalog';
import type { Revision } from '../catalog/revision';
import { rolloutHolding } from '../rollouts/staged/hold';
import { sitesOf } from '../rollouts/staged/rollout';
import { readRollouts } from '../rollouts/staged/rollout-records';
import { labelsOfRevision, type VariantSource } from '../variants/desired/variant-source';

export const EVENTS = ['proposal', 'conflicts', 'rollout-waiting', 'rollout-stopped', 'rollout-ended'] as const;

/** It holds names alone, and nothing from a file, a check or a cluster, so that it can carry no secret. */
export const notificationSchema = z.object({
  /** The same for each attempt. */
  id: z.string(),
  event: z.enum(EVENTS),
  at: z.string(),
  title: z.string(),
  text: z.string(),
  /** In the console. */
  path: z.string(),
  /** How many revisions or sites it is about. `items` has the first of them. */
  total: z.int(),
  items: z.array(z.object({ id: z.string(), name: z.string() })),
});

export type Notification = z.infer<typeof notificationSchema>;
export type Content = Omit<Notification, 'id' | 'at'>;

export interface Filter {
  readonly events: readonly Notification['event'][];
  takes(repository: string, labels: Readonly<Record<string, string>>): boolean;
}

/** Something to be told once. */
export interface News {
  readonly key: string;
  readonly event: Notification['event'];
}

export interface RevisionNews extends News {
  readonly revision: Revision;
}

export type NewsDeps = CatalogDeps & { readonly fleet: VariantSource };

/** A channel that is new, or was long out of reach, hears of nothing older. */
export const NEWS_MS = 24 * 60 * 60_000;
const MOST_ITEMS = 100;
const MOST_NAMED = 10;
const OF_ROLLOUT = { gate: 'rollout-waiting', stopped: 'rollout-stopped', ended: 'rollout-ended' } as const;
const VERBS = { gate: 'waits', stopped: 'has stopped', ended: 'has ended' };

/** Proposals that wait and drafts with conflicts, however they came to be. */
export function newsOfRevisions({ catalog, fleet }: NewsDeps, records: Files, filter: Filter): RevisionNews[] {
  const newsOf = (revision: Revision): RevisionNews | undefined => {
    const { id, stored } = revision;
    if (stored.lifecycle === 'Published') return undefined;
    // Each choice in the workbench makes a new version, and is no news.
    if (stored.lifecycle === 'Draft')
      return revision.hasConflicts ? { key: `${id} conflicts`, event: 'conflicts', revision } : undefined;
    return rolloutHolding(records, id) ? undefined : { key: `${id} ${stored.version}`, event: 'proposal', revision };
  };
  return catalog.repositories.flatMap(({ revisions, settings }) =>
    revisions.flatMap((revision) => {
      const news = newsOf(revision);
      return news &&
        filter.events.includes(news.event) &&
        filter.takes(settings.name, labelsOfRevision(fleet, revision))
        ? news
        : [];
    }),
  );
}

export function newsOfRollouts(
  { catalog, fleet }: NewsDeps,
  records: Files,
  filter: Filter,
  now: number,
): (News & { content(): Content | undefined })[] {
  const isTaken = ({ id }: { id: string }): boolean => {
    const [revision, repository] = [catalog.findRevision(id), catalog.find(repositoryOf(id))];
    return filter.takes(
      repositoryOf(id),
      revision ? labelsOfRevision(fleet, revision) : (repository?.settings.labels ?? {}),
    );
  };
  return readRollouts(records)
    .toReversed()
    .flatMap(({ rollout }) =>
      rollout.events.flatMap(({ kind, at, text: said }, position) => {
        if (kind === 'step' || now - at > NEWS_MS || !filter.events.includes(OF_ROLLOUT[kind])) return [];
        const event = OF_ROLLOUT[kind];
        const content = (): Content | undefined => {
          const sites = sitesOf(rollout).filter(isTaken);
          // Why it stopped may name sites that the channel is not to know of.
          const text = kind === 'stopped' && sites.length < sitesOf(rollout).length ? 'See why in Veranda.' : said;
          const items = sites.slice(0, MOST_ITEMS).map(({ id, name }) => ({ id, name }));
          const title = `The rollout "${rollout.title}" ${VERBS[kind]}`;
          return sites.length > 0
            ? { event, title, text, path: `rollouts/${rollout.id}`, total: sites.length, items }
            : undefined;
        };
        return { key: `.${rollout.id} ${position}`, event, content };
      }),
    );
}

/** One message for all news of one kind. */
export function contentOfGroup(news: readonly RevisionNews[]): Content {
  const [{ event, revision: first }] = news as [RevisionNews];
  const items = news
    .map(({ revision: { id, label, repository, stored } }) => ({
      id,
      name: `${stored.lifecycle === 'DeletionProposed' ? 'The deletion of ' : ''}${label} in ${repository.settings.name}`,
    }))
    .sort((a, b) => natural.compare(a.name, b.name));
  const [isOne, isProposal] = [news.length === 1, event === 'proposal'];
  const title = isProposal
    ? `${countOf(news.length, 'proposal')} ${isOne ? 'waits' : 'wait'} for review`
    : `${countOf(news.length, 'draft')} ${isOne ? 'has' : 'have'} conflicts`;
  const rest = items.length > MOST_NAMED ? [`and ${(items.length - MOST_NAMED).toLocaleString('en')} more`] : [];
  const [own, shared] = isProposal ? ['changes', 'revisions?lifecycle=Proposed'] : ['conflicts', 'drafts/conflicts'];
  return {
    event,
    title,
    text: [...items.slice(0, MOST_NAMED).map(({ name }) => name), ...rest].join('\n'),
    path: isOne ? `revisions/${encodeURIComponent(first.id)}/${own}` : shared,
    total: items.length,
    items: items.slice(0, MOST_ITEMS),
  };
}
