import type { Lifecycle, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { Tag, type Tone } from '../ui';
import { lifecycleWords } from '../ui/lifecycle';

const tones: Readonly<Record<Lifecycle, Tone>> = {
  Draft: 'neutral',
  Proposed: 'warn',
  Published: 'good',
  DeletionProposed: 'bad',
};

export function LifecycleTag({ revision: { lifecycle, onBranch, latest } }: { revision: Revision }): ReactNode {
  if (onBranch && lifecycle === 'Published') return <Tag>{latest ? 'Branch only' : 'Branch'}</Tag>;
  return <Tag tone={tones[lifecycle]}>{lifecycleWords[lifecycle]}</Tag>;
}

export function StatusTags({ revision }: { revision: Revision }): ReactNode {
  return (
    <>
      <LifecycleTag revision={revision} /> {revision.latest && !revision.onBranch && <Tag>Latest</Tag>}{' '}
      {revision.hasConflicts && <Tag tone="bad">Conflicts</Tag>}
    </>
  );
}
