import { IconArrowUp } from '@tabler/icons-react';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { availableUpgrade } from '../revision/actions/offers';
import { revisionLabel, revisionTitle, Tag } from '../ui';
import { LinkToRevision } from './links';
import classes from './upstream.module.css';

/** Where a revision was cloned from, and whether that has moved on. */
export function Upstream({ revision }: { revision: Revision }): ReactNode {
  if (!revision.upstream) return null;
  const { current, repo, directory, ref } = revision.upstream;
  const address = `${repo}/${directory.replace(/^\//, '')}@${ref}`;
  const newer = availableUpgrade(revision);
  return (
    <span className={classes.upstream}>
      {current ? (
        <LinkToRevision id={current.id} title={address}>
          {current.repository} / {revisionTitle(current)}
        </LinkToRevision>
      ) : (
        <code title={address}>{address}</code>
      )}
      {newer && (
        <Tag tone="upstream">
          <IconArrowUp size={12} aria-hidden />
          {newer.revision > 0 ? revisionLabel(newer) : 'Upgrade'} available
        </Tag>
      )}
    </span>
  );
}
