import { Link } from '@tanstack/react-router';
import type { Change, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { useDiff } from '../../catalog/use-diff';
import { useDenied } from '../../catalog/use-repositories';
import { type Anchor, anchorKey, anchorOf, anchorsOf } from '../../comments/anchors';
import classes from '../../comments/discussion.module.css';
import { Thread } from '../../comments/thread';
import { useComments } from '../../comments/use-comments';
import { QueryState } from '../../ui';
import { ChangeRow } from '../../ui/changes/change-row';
import { FileCard } from '../../ui/changes/file-card';

export function DiscussionTab({ revision }: { revision: Revision }): ReactNode {
  const comments = useComments(revision.id);
  const denied = useDenied(revision.repository).write;
  return (
    <QueryState query={comments}>
      {({ items }) => (
        <div className={classes.discussion} data-flows>
          <div>
            <h2>On this revision</h2>
            <Thread revision={revision} on={null} />
          </div>
          <div>
            <h2>On its files and fields</h2>
            {items.every(({ on }) => !on) && denied && <p>None yet.</p>}
            {items.every(({ on }) => !on) && !denied && (
              <p>
                None yet. Each file and field among{' '}
                <Link to="/revisions/$id/changes" params={revision}>
                  its differences
                </Link>{' '}
                has a button for that.
              </p>
            )}
            {anchorsOf(items).map((on) => (
              <AnchoredThread key={anchorKey(on)} revision={revision} on={on} />
            ))}
          </div>
        </div>
      )}
    </QueryState>
  );
}

/** A thread under the change that it is about. It stays here when a later edit undoes that change. */
function AnchoredThread({ revision, on }: { revision: Revision; on: NonNullable<Anchor> }): ReactNode {
  const changes = useDiff(revision.id).data?.changes;
  const isAboutIt = (change: Change): boolean => anchorKey(anchorOf(change)) === anchorKey(on);
  const isWholeFile = on.resource === null && on.field === '';
  const change = isWholeFile ? undefined : changes?.find(isAboutIt);
  return (
    <FileCard path={on.file} aside={on.resource}>
      <div className={classes.anchored}>
        {change && (
          <ul>
            <ChangeRow change={change} />
          </ul>
        )}
        {changes && !change && !isWholeFile && (
          <p>
            <code>{on.field || on.resource}</code> is not among this revision's changes now.
          </p>
        )}
        <Thread revision={revision} on={on} />
      </div>
    </FileCard>
  );
}
