import type { Activity } from '@veranda/api';
import { fold } from '@veranda/workflow';
import type { Backend } from '../backend';
import type { HandlersFor } from '../http/api-router';
import { pageOf } from './pages';

export function activityHandlers({ activity }: Backend): HandlersFor<'Activity'> {
  return {
    'GET /activity': async ({ query, access }) => {
      const words = fold(query.q ?? '').split(/\s+/);
      const isSeen = ({ repository, by }: Activity): boolean =>
        repository === null
          ? access.everywhere !== undefined || by.email === access.person.email
          : access.sees(repository);
      const matches = ({ by, action, subject }: Activity): boolean => {
        const text = fold([by.name, by.email, action, subject].join(' '));
        return words.every((word) => text.includes(word));
      };
      return pageOf((await activity.list()).filter(isSeen).filter(matches), query, async (entry) => entry);
    },
  };
}
