import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { JobSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { LinkToRevision } from '../catalog/links';
import { Notice } from '../ui';
import { Message } from '../ui/message';

const FIRST = 3;

export function JobFailures({ job: { id } }: { job: JobSummary }): ReactNode {
  const { items = [] } = useQuery(apiQuery('GET /jobs/:id', { params: { id } })).data ?? {};
  const failed = items.filter(({ state }) => state === 'failed');
  if (failed.length === 0) return null;
  return (
    <Notice banner tone="bad">
      {failed.slice(0, FIRST).map(({ variant: name, revision, message }) => (
        <div key={name}>
          {revision ? <LinkToRevision id={revision}>{name}</LinkToRevision> : name}: <Message text={message} />
        </div>
      ))}
      {failed.length > FIRST && (
        <Link to="/fleet/jobs" search={{ job: id }}>
          See all {failed.length.toLocaleString('en')} failures
        </Link>
      )}
    </Notice>
  );
}
