import { IconArrowUp } from '@tabler/icons-react';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { revisionTitle, Tag } from '../ui';
import { isUnpublished } from './actions';
import { MovedTagMark } from './branch-marks';
import { LinkToRevision } from './links';
import classes from './upstream.module.css';

/** Where a revision was cloned from, and whether that has moved on. */
export function Upstream({ revision }: { revision: Revision }): ReactNode {
  if (!revision.upstream) return null;
  const { current, repo, directory, ref, newer } = revision.upstream;
  // What a past revision took no longer matters.
  const moved = revision.upstream.moved && (revision.latest || isUnpublished(revision));
  const address = `${repo}/${directory.replace(/^\//, '')}@${ref}`;
  const upgrade = revision.availableUpgrade;
  return (
    <span className={classes.upstream}>
      {current ? (
        <LinkToRevision id={current.id} title={address}>
          {current.repository} / {revisionTitle(current)}
        </LinkToRevision>
      ) : (
        <code title={address}>{address}</code>
      )}
      {moved && <MovedTagMark id={revision.id} />}
      {upgrade && !(moved && upgrade === ref) && (
        <Tag tone="upstream">
          <IconArrowUp size={12} aria-hidden />
          {upgrade === ref || upgrade === newer?.workspace ? 'Upgrade' : versionIn(upgrade)} available
        </Tag>
      )}
    </span>
  );
}

/** `v0.4.5` of `bucket-blueprint-v0.4.5`, and `v2` of `web/v2`. The package is named beside it. */
function versionIn(tag: string): string {
  return tag.replace(/^.*[-_@](?=v\d)|^.*\//, '');
}
