import type { Activity } from '@veranda/api';
import { fold } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { pageOf } from './pages';

export function activityHandlers({ activity }: HeldBackend): HandlersFor<'Activity'> {
  return {
    'GET /activity': async ({ query, access }) => {
      const words = fold(query.q ?? '').match(/\S+/g) ?? [];
      const isSeen = ({ repository, by }: Activity): boolean =>
        repository === null
          ? access.everywhere !== undefined || by.email === access.person.email
          : access.sees(repository);
      const isAsked = ({ repository, site }: Activity): boolean =>
        (!query.repository || query.repository === repository) && (!query.site || query.site === site);
      const matches = ({ by, action, subject, repository, site, job, outcome }: Activity): boolean => {
        // A failure may quote a Secret, which searching would give away a letter at a time.
        const isPlain = outcome?.state !== 'failed' || access.seesSecrets(repository ?? '');
        const parts = [by.name, by.email, action, subject, repository, site, job?.title, outcome?.state];
        const text = fold([...parts, isPlain ? outcome?.message : ''].join(' '));
        return words.every((word) => text.includes(word));
      };
      const found = (await activity.list()).filter((it) => isAsked(it) && isSeen(it) && (!words[0] || matches(it)));
      return pageOf(found, query, async (entry) => entry);
    },
  };
}
