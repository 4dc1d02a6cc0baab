import { Text } from '@mantine/core';
import type { RollBackPlan } from '@veranda/api';
import type { ReactNode } from 'react';
import { ChangeList, countOf, Notice, revisionLabel, revisionTitle } from '../ui';
import classes from './roll-back-plan.module.css';

/** What a roll back undoes and what it keeps, worked out from what the branch holds now. */
export function RollBackSummary({ plan, undoesPushes }: { plan: RollBackPlan; undoesPushes?: boolean }): ReactNode {
  const { undone, move, variant, givesUp, cannotFollow, conflicts } = plan;
  const labels = new Intl.ListFormat('en-GB').format(undone.map(revisionLabel).reverse());
  return (
    <>
      <Text>
        A new revision undoes what <strong>{labels}</strong> changed.{' '}
        {undoesPushes
          ? 'That is every later commit, also those pushed with git.'
          : 'Other edits stay, also those pushed with git.'}
      </Text>
      {move && (
        <Text>
          The package goes from <strong>{move.from}</strong> back to <strong>{move.to}</strong>.
          {variant && !cannotFollow && ' Its variant follows once this is approved.'}
        </Text>
      )}
      {givesUp && <Notice tone="warn">The variant gives up its move to {revisionTitle(givesUp)}.</Notice>}
      {cannotFollow && <Notice tone="warn">{cannotFollow}</Notice>}
      {conflicts > 0 && (
        <Notice tone="warn" title={`${countOf(conflicts, 'conflict')} with later changes.`}>
          It stays a draft until you have decided.
        </Notice>
      )}
    </>
  );
}

/** It may be long, so it goes below the fields of a dialog. */
export function RollBackChanges({ plan: { changes, kept } }: { plan: RollBackPlan }): ReactNode {
  return (
    <>
      <Changes title="Keeps" changes={kept} />
      <Changes title="Undoes" changes={changes} isOpen />
    </>
  );
}

function Changes(props: { title: string; changes: RollBackPlan['changes']; isOpen?: boolean }): ReactNode {
  const { title, changes, isOpen } = props;
  if (changes.length === 0) return null;
  return (
    <details className={classes.effects} open={isOpen}>
      <summary>
        {title} {countOf(changes.length, 'change')}
      </summary>
      <ChangeList changes={changes} />
    </details>
  );
}
