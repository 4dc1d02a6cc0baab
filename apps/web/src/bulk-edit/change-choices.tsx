import { Checkbox } from '@mantine/core';
import type { Change } from '@veranda/api';
import { createContext, type ReactNode, useContext } from 'react';
import { ChangeList } from '../ui';
import { ChangeRow } from '../ui/changes/change-row';

interface Choice {
  readonly isTicked: (change: Change) => boolean;
  readonly onToggle: (change: Change) => void;
}

const ChoiceContext = createContext<Choice | undefined>(undefined);

export function keyOfChange({ file, resource, field }: Change): string {
  return JSON.stringify([file, resource, field]);
}

export function toggled(keys: ReadonlySet<string>, change: Change): Set<string> {
  const next = new Set(keys);
  if (!next.delete(keyOfChange(change))) next.add(keyOfChange(change));
  return next;
}

/** Changes, each with a checkbox. */
export function ChangeChoices({ changes, ...choice }: Choice & { changes: readonly Change[] }): ReactNode {
  return (
    <ChoiceContext value={choice}>
      <ChangeList changes={changes} Row={Row} />
    </ChoiceContext>
  );
}

function Row({ change }: { change: Change }): ReactNode {
  const choice = useContext(ChoiceContext);
  const box = (
    <Checkbox
      size="xs"
      m={6}
      mr={0}
      aria-label={`Promote ${[change.field, change.resource ?? change.file].filter(Boolean).join(' of ')}`}
      checked={choice?.isTicked(change)}
      onChange={() => choice?.onToggle(change)}
    />
  );
  return <ChangeRow change={change} action={box} />;
}
