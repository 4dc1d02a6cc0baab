import { Button } from '@mantine/core';
import { IconCheck } from '@tabler/icons-react';
import type { ConflictSources } from '@veranda/api';
import type { ReactNode } from 'react';
import { TimeAgo } from '../../ui';
import { takeKeys } from '../conflict-actions';
import { KeyHint } from '../key-hint';
import { type Rival, type Side, toneOf, type Wording } from '../wording';
import classes from './compare.module.css';

interface Props {
  readonly side: Side;
  readonly label: string;
  readonly wording: Wording;
  readonly author: ConflictSources['changedBy'][Rival] | undefined;
  readonly taken: boolean;
  readonly onTake: (side: Rival) => void;
}

export function SideHeader({ side, label, wording, author, taken, onTake }: Props): ReactNode {
  return (
    <section className={classes.sideHeader} data-tone={toneOf(side)} aria-label={wording.names[side]}>
      <div>
        <p title={label}>
          <strong>{wording.names[side]}</strong> {label.toLowerCase() !== wording.names[side].toLowerCase() && label}
        </p>
        {author && (
          <p title={`${author.by.name} <${author.by.email}> in ${author.label}`}>
            Changed by {author.by.name}
            {author.label !== label && ` in ${author.label}`}, <TimeAgo at={author.at} />
          </p>
        )}
      </div>
      {side !== 'base' && (
        <Button
          variant="default"
          className={classes.take}
          aria-pressed={taken}
          aria-keyshortcuts={takeKeys[side]}
          rightSection={taken ? <IconCheck size={14} /> : <KeyHint>{takeKeys[side]}</KeyHint>}
          onClick={() => onTake(side)}
        >
          {wording.take[side]}
        </Button>
      )}
    </section>
  );
}
