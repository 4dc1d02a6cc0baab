import { Anchor, Text } from '@mantine/core';
import { type EditGroup, subjectName } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { BuiltDifference } from '../impact/built-difference';
import { Notice, Tag, type Tone } from '../ui';
import { Message } from '../ui/message';
import { ShowMore } from '../ui/show-more';
import classes from './bulk-edit.module.css';
import { countOfSubjects } from './subjects';

const TONES: Readonly<Record<EditGroup['status'], Tone>> = {
  changed: 'accent',
  conflicts: 'warn',
  unchanged: 'neutral',
  skipped: 'warn',
  failed: 'bad',
};
const FIRST_NAMES = 8;

/** Packages with the same outcome, which is shown once for all of them. */
export function OutcomeGroups({ groups }: { groups: readonly EditGroup[] }): ReactNode {
  return (
    <ShowMore items={groups} first={10}>
      {(shown) => shown.map((group) => <OutcomeGroup key={group.id} group={group} />)}
    </ShowMore>
  );
}

function OutcomeGroup({
  group: { status, message, notes, settings, members, sources, built },
}: {
  group: EditGroup;
}): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const hasReason = status === 'failed' || status === 'skipped';
  const [title, words] = [countOfSubjects(members), hasReason ? 'Left out' : message];
  const names = members.map(subjectName);
  return (
    <section className={classes.group} aria-label={`${title}: ${words}`}>
      <h3>
        {title} <Tag tone={TONES[status]}>{words}</Tag>
      </h3>
      <p className={classes.names}>
        {names.slice(0, showsAll ? undefined : FIRST_NAMES).join(', ')}{' '}
        {names.length > FIRST_NAMES && (
          <Anchor
            component="button"
            type="button"
            inherit
            underline="always"
            aria-expanded={showsAll}
            onClick={() => setShowsAll(!showsAll)}
          >
            {showsAll ? 'Show fewer' : `and ${(names.length - FIRST_NAMES).toLocaleString('en')} more`}
          </Anchor>
        )}
      </p>
      {(hasReason || notes.length > 0) && (
        <Notice tone={hasReason ? TONES[status] : 'warn'}>
          {(hasReason ? [message, ...notes] : notes).map((note) => (
            <div key={note}>
              <Message text={note} />
            </div>
          ))}
        </Notice>
      )}
      {settings.length > 0 && <Text>{settings.join(' ')}</Text>}
      {sources && sources.files.length > 0 && (
        <>
          {(names.length > 1 || built) && <Text c="dimmed">In the files of {names[0]}:</Text>}
          <BuiltDifference difference={{ ...sources, images: [] }} />
        </>
      )}
      {built && (
        <>
          <Text c="dimmed">In what it deploys:</Text>
          <BuiltDifference difference={{ ...built, images: [] }} />
        </>
      )}
      {!sources && (status === 'changed' || status === 'conflicts') && (
        <Text c="dimmed">Select fewer to see this change, or review it in the drafts.</Text>
      )}
    </section>
  );
}
