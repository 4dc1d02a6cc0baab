import type { ReactNode } from 'react';
import { Tag } from '../ui';
import classes from './variants.module.css';

export function Labels({ labels }: { labels: Readonly<Record<string, string>> }): ReactNode {
  const pairs = Object.entries(labels).map((label) => label.join('='));
  return (
    <span className={classes.labels} title={pairs.join(', ')}>
      {pairs.map((pair) => (
        <Tag key={pair}>{pair}</Tag>
      ))}
    </span>
  );
}
