import { Button, Code } from '@mantine/core';
import type { Conflict } from '@veranda/api';
import type { ReactNode } from 'react';
import { Notice } from '../../ui';
import { SubjectPath } from '../subject-list';
import { discardStranded, strandedOf, useUnappliedOf } from './unapplied';

/** Shows typed results whose conflict has gone from `items`, as when someone else closes the merge. */
export function StrandedResults({ revisionId, items }: { revisionId: string; items: readonly Conflict[] }): ReactNode {
  useUnappliedOf(revisionId, items);
  return strandedOf(revisionId, items).map((stranded) => (
    <Notice
      key={stranded.key}
      banner
      tone="warn"
      title="This conflict was resolved before you used what you typed."
      action={
        <Button variant="default" onClick={() => discardStranded(stranded)}>
          Discard it
        </Button>
      }
    >
      <SubjectPath subject={stranded.subject} />
      <Code block mt={4} mah={120}>
        {stranded.text}
      </Code>
    </Notice>
  ));
}
