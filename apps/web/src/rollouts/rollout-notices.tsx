import { Button } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { RolloutSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { Notice } from '../ui';
import { lookOf } from './states';

export function RolloutNotices({ rollouts }: { rollouts: readonly RolloutSummary[] }): ReactNode {
  return rollouts.map((rollout) => {
    const { id, title, summary, needsPerson } = rollout;
    const open = (
      <Button variant="default" renderRoot={(props) => <Link to="/rollouts/$id" params={{ id }} {...props} />}>
        Open the rollout
      </Button>
    );
    return (
      <Notice key={id} tone={needsPerson ? lookOf(rollout).tone : 'neutral'} title={`${title}:`} action={open}>
        {summary}
      </Notice>
    );
  });
}
