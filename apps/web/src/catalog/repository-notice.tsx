import type { ReactNode } from 'react';
import { Notice, TimeAgo } from '../ui';
import { Message } from '../ui/message';
import { useRepository } from './use-repositories';

/** Warns on a page that shows part of a repository that is failing, read-only or cannot be published to. */
export function RepositoryNotice({ name }: { name: string | undefined }): ReactNode {
  const { error, checkedAt, porch, readOnly, obstacles = [] } = useRepository(name) ?? {};
  if (!error && obstacles.length > 0)
    return (
      <Notice banner tone="warn" title="Publishing will fail.">
        <Message text={obstacles.join(' ')} />
      </Notice>
    );
  if (!error) return readOnly && <Notice banner>{readOnly}</Notice>;
  const title = porch?.moved ? `${name} is not empty.` : `${name} cannot be read, so this is what was last seen.`;
  return (
    <Notice banner tone="warn" title={title}>
      {error}
      {checkedAt && !porch?.moved && (
        <div>
          Last seen <TimeAgo at={checkedAt} />.
        </div>
      )}
    </Notice>
  );
}
