import type { Finding } from '@veranda/api';
import type { ReactNode } from 'react';
import { FileLink } from '../catalog/file-link';
import { Message } from '../ui/message';
import { ShowMore } from '../ui/show-more';
import { FindingWaiver } from './finding-waiver';

/** For a narrow column: each with the line to change, and the way to waive it. */
export function PlacedFindings({
  revisionId,
  findings,
}: {
  revisionId: string;
  findings: readonly Finding[];
}): ReactNode {
  return (
    <ShowMore items={[...findings.entries()]} first={3}>
      {(shown) =>
        shown.map(([position, finding]) => (
          <p key={position}>
            <Message text={finding.message} />{' '}
            <FileLink revisionId={revisionId} file={finding.file} line={finding.line} />{' '}
            <FindingWaiver revisionId={revisionId} finding={finding} />
          </p>
        ))
      }
    </ShowMore>
  );
}
