import { IconAlertCircle, IconAlertTriangle, IconInfoCircle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Tone } from './tag';
import classes from './ui.module.css';

interface NoticeProps {
  readonly tone?: Tone;
  readonly title?: string;
  readonly action?: ReactNode;
  /** Spans its pane from edge to edge. */
  readonly banner?: boolean;
  readonly children?: ReactNode;
}

export function Notice({ tone = 'neutral', title, action, banner, children }: NoticeProps): ReactNode {
  const Icon = tone === 'bad' ? IconAlertCircle : tone === 'warn' ? IconAlertTriangle : IconInfoCircle;
  return (
    <div className={classes.notice} data-tone={tone} data-banner={banner} role={tone === 'bad' ? 'alert' : 'status'}>
      <div className={classes.noticeText}>
        <Icon size={16} aria-hidden />
        <div>
          {title && <strong>{title} </strong>}
          {children}
        </div>
      </div>
      {action}
    </div>
  );
}
