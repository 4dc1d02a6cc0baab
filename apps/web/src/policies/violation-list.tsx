import type { PolicyReport, Violation } from '@veranda/api';
import type { ReactNode } from 'react';
import { FileLink } from '../catalog/file-link';
import { SeverityIcon } from '../findings/finding-row';
import { countOf } from '../ui';
import { Message } from '../ui/message';
import { ShowMore } from '../ui/show-more';
import classes from './policies.module.css';

const SEVERITIES = { deny: 'error', warn: 'warning', unknown: 'info' } as const;

export function ViolationList({
  found: { policy, total, violations },
  first,
}: {
  found: PolicyReport['items'][number];
  first: number;
}): ReactNode {
  return (
    <div>
      <ShowMore items={[...violations.entries()]} first={first}>
        {(shown) => (
          <ul className={classes.violations} aria-label={`Violations of ${policy}`}>
            {shown.map(([position, violation]) => (
              <ViolationRow key={position} {...violation} />
            ))}
            {shown.length === violations.length && total > shown.length && (
              <li>And {(total - shown.length).toLocaleString('en')} more.</li>
            )}
          </ul>
        )}
      </ShowMore>
    </div>
  );
}

function ViolationRow({ verdict, message, resource, repository, targets, revision, file, line }: Violation): ReactNode {
  return (
    <li>
      <SeverityIcon severity={SEVERITIES[verdict]} />
      <div>
        <p>
          <strong>{resource}</strong> {verdict === 'unknown' && 'cannot be judged. '}
          <Message text={message} />
        </p>
        <p className={classes.where}>
          <span title={targets.join(', ')}>
            {repository}, {targets.length > 1 ? countOf(targets.length, 'target') : targets[0]}
          </span>
          {revision ? <FileLink revisionId={revision} file={file} line={line} /> : <code>{`${file}:${line}`}</code>}
        </p>
      </div>
    </li>
  );
}
