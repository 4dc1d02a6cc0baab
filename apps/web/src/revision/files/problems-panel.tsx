import { Button, Loader, Switch } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { FileLink } from '../../catalog/file-link';
import classes from '../../editor/editor.module.css';
import type { Finding } from '../../editor/preview/findings';
import type { PreviewState } from '../../editor/preview/use-preview';
import { FindingRow } from '../../findings/finding-row';
import { RenderStatus } from '../../findings/render-status';
import { countOf, Notice } from '../../ui';
import { ShowMore } from '../../ui/show-more';

interface Props {
  readonly revisionId: string;
  readonly state: PreviewState;
  /** Whether there is a pipeline whose outcome is worth telling. */
  readonly isRendered: boolean;
  readonly findings: readonly Finding[];
  readonly behind: boolean;
  readonly onFix?: (finding: Finding) => void;
}

export function ProblemsPanel(props: Props): ReactNode {
  const { revisionId, state, isRendered, findings, behind, onFix } = props;
  const { preview, error } = state;
  const [withNotes, setWithNotes] = useState(false);
  const problems = findings.filter(({ severity }) => severity !== 'info');
  const notes = findings.length - problems.length;
  const shown = withNotes ? findings : problems;
  return (
    <section className={classes.problems} aria-label="Problems" aria-busy={behind}>
      <header>
        {preview && isRendered && <RenderStatus {...preview.report} />}
        <span role="status">
          {problems.length > 0 ? countOf(problems.length, 'problem') : preview && 'No problems'}
        </span>
        {behind && <Loader size={12} color="gray" aria-hidden />}
        {notes > 0 && (
          <Switch
            ml="auto"
            size="xs"
            label={`Show ${countOf(notes, 'function note')}`}
            checked={withNotes}
            onChange={() => setWithNotes(!withNotes)}
          />
        )}
      </header>
      {error && (
        <Notice banner tone="warn" title="No preview.">
          {error.message}
        </Notice>
      )}
      <div className={classes.findings}>
        <ShowMore items={[...shown.entries()]} first={50}>
          {(entries) => (
            <ul>
              {entries.map(([position, finding]) => (
                <FindingRow key={position} revisionId={revisionId} {...finding} place={finding}>
                  {finding.instead && (
                    <FileLink revisionId={revisionId} {...finding.instead}>
                      Go there
                    </FileLink>
                  )}
                  {finding.fix && onFix && (
                    <Button size="compact-xs" fz="xs" variant="default" onClick={() => onFix(finding)}>
                      {finding.fix.title}
                    </Button>
                  )}
                </FindingRow>
              ))}
            </ul>
          )}
        </ShowMore>
      </div>
    </section>
  );
}
