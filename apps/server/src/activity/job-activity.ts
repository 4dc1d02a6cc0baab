import type { JobObserver, JobRequest } from '@veranda/workflow';
import type { ActivityLog } from './activity-log';

const ACTIONS: Readonly<Record<JobRequest['action'], string>> = {
  rollout: 'Roll out to',
  resolve: 'Resolve conflicts in',
  edit: 'Edit',
  propose: 'Propose',
  approve: 'Approve',
  reject: 'Reject',
  'catch-up': 'Catch up',
  discard: 'Discard',
  rollback: 'Roll back',
  revert: 'Roll back',
  remove: 'Propose to delete',
  'approve-removal': 'Delete',
  'reject-removal': 'Reject the deletion of',
};

/** Gives each site of a job an entry of its own. */
export function jobActivity(activity: ActivityLog): JobObserver {
  return {
    note: (outcomes) =>
      activity.add(
        outcomes.map(({ id, job, by, action, site, repository, revision = null, state, message }) => ({
          id,
          by,
          action: ACTIONS[action as JobRequest['action']],
          subject: revision ?? site,
          repository,
          revision,
          site,
          job,
          outcome: { state, message },
        })),
      ),
    flush: () => activity.flush(),
  };
}
