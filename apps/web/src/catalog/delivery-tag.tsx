import type { Delivery } from '@veranda/api';
import type { ReactNode } from 'react';
import { Tag, type Tone } from '../ui';

/** The worst first. */
const standings: readonly { words: string; tone: Tone; holds(delivery: Delivery): boolean }[] = [
  { words: 'Stale', tone: 'warn', holds: ({ error }) => error !== null },
  { words: 'Failed', tone: 'bad', holds: ({ sync }) => sync === 'failed' },
  { words: 'Degraded', tone: 'bad', holds: ({ health }) => health === 'degraded' },
  { words: 'Suspended', tone: 'warn', holds: ({ health }) => health === 'suspended' },
  { words: 'Out of sync', tone: 'warn', holds: ({ sync }) => sync === 'out-of-sync' },
  { words: 'Pinned', tone: 'warn', holds: ({ sync }) => sync === 'pinned' },
  { words: 'Progressing', tone: 'accent', holds: ({ health }) => health === 'progressing' },
  { words: 'Unknown', tone: 'neutral', holds: ({ sync }) => sync === 'unknown' },
  { words: 'Synced', tone: 'good', holds: () => true },
];

/** One word for how some deliveries stand: that of the worst. */
export function DeliveryTag({ deliveries }: { deliveries: readonly Delivery[] }): ReactNode {
  const standing = standings.find(({ holds }) => deliveries.some(holds));
  const lines = deliveries.map(
    (it) => `${it.tool} in ${it.cluster}, ${it.object}: ${it.error ?? `${it.sync}, ${it.health}. ${it.message}`}`,
  );
  return (
    standing && (
      <span title={lines.join('\n')}>
        <Tag tone={standing.tone}>{standing.words}</Tag>
      </span>
    )
  );
}
