import { waitingBetween } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { changeView } from './merge-view';

export function promotionHandlers(deps: HeldBackend): HandlersFor<'Promotions'> {
  const { catalog, promotionSurvey } = deps;
  return {
    'GET /promotions': async ({ query, access }) => {
      const repositories = query.repository ? [await catalog.repository(query.repository)] : catalog.repositories;
      // Its own page says why a repository cannot be surveyed.
      const found = repositories.map((it) =>
        access.sees(it.settings.name) ? promotionSurvey.into(it).catch(() => []) : [],
      );
      const seen = (await Promise.all(found)).flat().filter(({ from }) => access.sees(from.repository));
      return { items: seen.map(({ changes = null, draft = null, ...ends }) => ({ ...ends, changes, draft })) };
    },
    'POST /promotions/changes': async ({ body }) => {
      // A promotion is held to this commit, and may follow a push at once.
      for (const name of new Set([body.from.repository, body.to.repository]))
        await (await catalog.repository(name)).requireLatest();
      const { commit, since, changes, notes } = await waitingBetween(deps, body);
      return {
        commit,
        since: { commit: since.commit, reason: since.reason },
        changes: changes.map(changeView),
        notes: [...notes],
      };
    },
  };
}
