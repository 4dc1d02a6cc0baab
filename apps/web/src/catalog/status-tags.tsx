import type { Lifecycle, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { Tag, type Tone } from '../ui';
import { lifecycleWords } from '../ui/lifecycle';
import { OffBranchMark, UntaggedMark } from './branch-marks';

const tones: Readonly<Record<Lifecycle, Tone>> = {
  Draft: 'neutral',
  Proposed: 'warn',
  Published: 'good',
  DeletionProposed: 'bad',
};

export function LifecycleTag({ revision }: { revision: Revision }): ReactNode {
  const { lifecycle, onBranch, latestRelease, plain } = revision;
  if (onBranch && lifecycle === 'Published') return <Tag>{latestRelease && !plain ? 'Branch only' : 'Branch'}</Tag>;
  return <Tag tone={tones[lifecycle]}>{lifecycleWords[lifecycle]}</Tag>;
}

export function StatusTags({ revision }: { revision: Revision }): ReactNode {
  const { latest, latestRelease, onBranch, untagged, offBranch, hasConflicts } = revision;
  return (
    <>
      <LifecycleTag revision={revision} /> {latest && !(onBranch && latestRelease) && <Tag>Latest</Tag>}{' '}
      {untagged && onBranch && <UntaggedMark {...untagged} />}
      {offBranch && latestRelease && <OffBranchMark />}
      {hasConflicts && <Tag tone="bad">Conflicts</Tag>}
    </>
  );
}
