import { ActionIcon, Progress, Tooltip } from '@mantine/core';
import { IconArrowBackUp, IconArrowRight, IconChevronDown, IconChevronUp } from '@tabler/icons-react';
import type { MergeReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { ActionButton, useShortcuts } from '../../ui';
import type { Workbench } from '../../workbench/choices/use-workbench';
import type { Wording } from '../../workbench/wording';
import classes from '../../workbench/workbench.module.css';

export function UndoButton({ workbench: { canUndo, undo } }: { workbench: Workbench }): ReactNode {
  useShortcuts('Conflicts', [{ keys: 'z', label: 'Undo my last choice', enabled: canUndo, run: undo }]);
  return (
    <ActionButton
      variant="default"
      leftSection={<IconArrowBackUp size={14} />}
      aria-keyshortcuts="z"
      disabledReason={!canUndo && 'You have made no choice since the draft last changed'}
      onClick={undo}
    >
      Undo
    </ActionButton>
  );
}

interface Props {
  readonly labels: NonNullable<MergeReport['labels']>;
  readonly workbench: Workbench;
  readonly wording: Wording;
}

export function WorkbenchHeader({ labels, workbench, wording }: Props): ReactNode {
  const { items, saving, move } = workbench;
  const resolved = items.filter(({ resolution }) => resolution).length;
  const moves = [
    { keys: 'k', label: 'Previous conflict', Icon: IconChevronUp, run: () => move(-1) },
    { keys: 'j', label: 'Next conflict', Icon: IconChevronDown, run: () => move(1) },
  ];
  useShortcuts('Conflicts', moves);
  return (
    <div className={classes.header}>
      <h2>{wording.title}</h2>
      <span className={classes.route}>
        <span>{labels.base}</span>
        <IconArrowRight size={14} role="img" aria-label="to" />
        <span>{labels.upstream}</span>
      </span>
      <span className={classes.saved}>{saving ? 'Saving…' : resolved > 0 && 'Saved'}</span>
      <Progress w={120} size={6} value={(100 * resolved) / items.length} aria-label="Conflicts resolved" />
      <span role="status" className={classes.count}>
        {resolved} of {items.length} resolved
      </span>
      <UndoButton workbench={workbench} />
      <ActionIcon.Group>
        {moves.map(({ keys, label, Icon, run }) => (
          <Tooltip key={keys} label={`${label} (${keys.toUpperCase()})`}>
            <ActionIcon
              variant="default"
              size={30}
              data-repeats
              aria-label={label}
              aria-keyshortcuts={keys}
              onClick={run}
            >
              <Icon size={16} />
            </ActionIcon>
          </Tooltip>
        ))}
      </ActionIcon.Group>
    </div>
  );
}
