import type { ImpactGroup, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { isUnpublished } from '../catalog/actions';
import type { View } from '../diffs/diff-toolbar';
import { WaiveButton } from '../findings/waive-button';
import { WaiverNotice } from '../findings/waiver-notice';
import { countOf, Notice, Tag, type Tone } from '../ui';
import { Message } from '../ui/message';
import { ShowMore } from '../ui/show-more';
import { BuiltDifference } from './built-difference';
import classes from './impact.module.css';
import { TargetLinks } from './target-links';

const outcomes: Readonly<Record<ImpactGroup['status'], { words: string; tone: Tone }>> = {
  changed: { words: 'changed', tone: 'accent' },
  added: { words: 'added', tone: 'good' },
  removed: { words: 'removed', tone: 'bad' },
  failed: { words: 'does not build', tone: 'bad' },
  incomplete: { words: 'incomplete', tone: 'warn' },
};

interface Props {
  readonly revision: Revision;
  readonly groups: readonly ImpactGroup[];
  readonly view?: View;
}

/** Targets with the same difference, which is shown once for all of them. */
export function ImpactGroups({ groups, ...shared }: Props): ReactNode {
  return (
    <ShowMore items={groups} first={10}>
      {(shown) => shown.map((group) => <Group key={group.targets[0]} group={group} {...shared} />)}
    </ShowMore>
  );
}

function Group({ revision, group, view }: Omit<Props, 'groups'> & { readonly group: ImpactGroup }): ReactNode {
  const { targets, status, reason, isWorse, waiverName, waiver } = group;
  const { words, tone } = outcomes[status];
  const title = countOf(targets.length, 'target');
  const waive = waiverName && !waiver && isUnpublished(revision) && (
    <WaiveButton
      revisionId={revision.id}
      name={waiverName}
      label="Waive"
      title="Waive the build"
      everywhere="Wherever a target is incomplete for this same reason"
    >
      It can then be proposed although nobody has seen all of this output.
    </WaiveButton>
  );
  return (
    <section className={classes.group} aria-label={`${title}: ${words}`}>
      <h3>
        {title} <Tag tone={tone}>{words}</Tag>
        {reason && !isWorse && <Tag>as before</Tag>}
      </h3>
      <TargetLinks id={revision.id} names={targets} first={8} />
      {reason && (
        <Notice tone={status === 'failed' && isWorse ? 'bad' : 'warn'} action={waive}>
          <Message text={reason} />
        </Notice>
      )}
      {waiver && <WaiverNotice waiver={waiver} name="This" />}
      <BuiltDifference difference={group} view={view} />
    </section>
  );
}
