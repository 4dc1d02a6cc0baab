import { Button, Code } from '@mantine/core';
import type { Conflict } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { Notice } from '../../ui';
import { SubjectPath } from '../subject-list';
import { setUnapplied, typedAt, unappliedAt, useUnapplied } from './unapplied';

/** Shows typed results whose conflict has gone from `items`, as when someone else closes the merge. */
export function StrandedResults({ revisionId, items }: { revisionId: string; items: readonly Conflict[] }): ReactNode {
  useUnapplied();
  const [seen] = useState(() => new Map<string, Conflict>());
  for (const conflict of items) seen.set(conflict.id, conflict);
  const stranded = [...seen.values()].filter(
    (conflict) =>
      !items.includes(conflict) &&
      !unappliedAt(revisionId, conflict)?.applied &&
      typedAt(revisionId, conflict) !== undefined,
  );
  return stranded.map((conflict) => (
    <Notice
      key={conflict.id}
      banner
      tone="warn"
      title="This conflict was settled before you used what you typed."
      action={
        <Button variant="default" onClick={() => setUnapplied(revisionId, conflict, undefined)}>
          Discard it
        </Button>
      }
    >
      <SubjectPath subject={conflict} />
      <Code block mt={4} mah={120}>
        {typedAt(revisionId, conflict)}
      </Code>
    </Notice>
  ));
}
