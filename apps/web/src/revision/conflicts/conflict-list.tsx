import { IconChecks, IconCircle, IconCircleCheckFilled } from '@tabler/icons-react';
import type { Conflict, MergeReport } from '@veranda/api';
import { groupBy } from '@veranda/krm';
import type { ReactNode } from 'react';
import { countOf, Tag } from '../../ui';
import { keepInView } from '../../ui/keep-in-view';
import { Message } from '../../ui/message';
import { CLEAN, type Workbench } from '../../workbench/choices/use-workbench';
import { cleanCount } from '../../workbench/clean-merge';
import classes from '../../workbench/conflict-list.module.css';
import { FileGroups } from '../../workbench/file-groups';
import { typedAt, useUnapplied } from '../../workbench/result/unapplied';
import { resolutionTag, sentence, type Wording, wordingFor } from '../../workbench/wording';

interface Props {
  readonly revisionId: string;
  readonly report: MergeReport;
  readonly workbench: Workbench;
  readonly wording: Wording;
}

export function ConflictList({
  revisionId,
  report,
  workbench: { items, selected, select },
  wording,
}: Props): ReactNode {
  useUnapplied();
  const row = (conflict: Conflict): ReactNode => {
    const { id, summary, resolution } = conflict;
    const tag = resolution && resolutionTag(resolution, wordingFor(wording, conflict));
    const current = id === selected?.id;
    return (
      <button
        key={id}
        type="button"
        className={classes.row}
        aria-current={current}
        data-tone={tag?.tone}
        ref={current ? keepInView : undefined}
        onClick={() => select(id)}
      >
        {tag ? (
          <IconCircleCheckFilled size={15} role="img" aria-label="Resolved" />
        ) : (
          <IconCircle size={15} role="img" aria-label="Open" />
        )}
        <span>
          <Message text={sentence(summary)} /> {tag && <Tag tone={tag.tone}>{tag.words}</Tag>}{' '}
          {typedAt(revisionId, conflict) !== undefined && <Tag tone="warn">Typed, not used</Tag>}
        </span>
      </button>
    );
  };
  return (
    <nav className={classes.list} aria-label="Conflicts">
      <FileGroups items={items} fileOf={({ file }) => file}>
        {(ofFile) =>
          [...groupBy(ofFile, ({ resource }) => resource)].map(([resource, conflicts]) => (
            <div key={resource}>
              {resource && <h4>{resource}</h4>}
              {conflicts.map(row)}
            </div>
          ))
        }
      </FileGroups>
      <footer>
        <button type="button" className={classes.row} aria-current={!selected} onClick={() => select(CLEAN)}>
          <IconChecks size={15} aria-hidden />
          <span>
            {countOf(cleanCount(report), 'change')} merged cleanly{' '}
            {report.notices.length > 0 && <Tag tone="warn">{countOf(report.notices.length, 'notice')}</Tag>}
          </span>
        </button>
      </footer>
    </nav>
  );
}
