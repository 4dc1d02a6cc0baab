import type { RenderReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { Tag } from '../ui';

const statuses = {
  clean: { words: 'Renders cleanly', tone: 'good' },
  failed: { words: 'Render failed', tone: 'bad' },
  incomplete: { words: 'Render incomplete', tone: 'warn' },
} as const;

export function RenderStatus({ status }: { status: RenderReport['status'] }): ReactNode {
  return <Tag tone={statuses[status].tone}>{statuses[status].words}</Tag>;
}
