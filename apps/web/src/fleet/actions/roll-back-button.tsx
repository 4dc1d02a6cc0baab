import { NativeSelect, Text } from '@mantine/core';
import { IconArrowRight } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { PastRollout, Site } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery, useApiMutation } from '../../api/queries';
import classes from '../../bulk/bulk.module.css';
import { siteNames } from '../../bulk/site-names';
import { RollBackChanges, RollBackSummary } from '../../catalog/roll-back-plan';
import { useAllowed } from '../../catalog/use-repositories';
import { ActionButton, countOf, Notice, QueryState, revisionTitle, useShortcuts } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { RemarkInput } from '../../ui/remark-input';
import { ShowMore } from '../../ui/show-more';
import { useFleetFilter } from '../use-fleet';

/** Something to undo: a rollout, or one revision of a single site. */
interface Choice {
  readonly value: string;
  readonly label: string;
  readonly members: readonly Pick<PastRollout['sites'][number], 'variant' | 'revision'>[];
  readonly rollout?: PastRollout;
}

export function RollBackButton({ sites }: { sites: readonly Site[] }): ReactNode {
  const [chosen, choose] = useState<readonly Site[]>();
  const { allowed: able, denial } = useAllowed(
    sites.filter(({ canRollBack }) => canRollBack),
    ({ repository }, deniedIn) => deniedIn(repository).create,
  );
  const reason = denial ?? (able.length === 0 && 'None of these sites has a revision to undo.');
  useShortcuts('Fleet', [{ keys: 'shift+b', label: 'Roll back', enabled: !reason, run: () => choose(able) }]);
  return (
    <>
      <ActionButton variant="default" disabledReason={reason} onClick={() => choose(able)}>
        Roll back{!reason && ` ${able.length.toLocaleString('en')}`}
      </ActionButton>
      {chosen && <RollBackDialog sites={chosen} onClose={() => choose(undefined)} />}
    </>
  );
}

function RollBackDialog({ sites, onClose }: { sites: readonly Site[]; onClose: () => void }): ReactNode {
  const choices = useChoices(sites);
  const [value, setValue] = useState<string>();
  const [typed, setTyped] = useState('');
  const start = useApiMutation('POST /jobs', onClose);
  // A revision is never chosen for the person: the latest is seldom the one at fault.
  const choice = choices.data?.find((it) => (value === undefined ? it.rollout : it.value === value));
  const members = choice?.members ?? [];
  const revisions = members.map(({ variant, revision: { id, version } }) => ({ variant, id, version }));
  const id = choice && !choice.rollout ? choice.value : '';
  const plan = useQuery({ ...apiQuery('GET /revisions/:id/undo', { params: { id } }), enabled: id !== '', gcTime: 0 });
  const lack = choice ? 'It cannot be undone at any of these sites.' : 'Choose what to undo.';
  const refusal =
    id !== '' && (plan.error?.message ?? plan.data?.cannotFollow ?? (!plan.data && 'The changes are still loading.'));
  return (
    <FormDialog
      title="Roll back"
      submitLabel={choice ? `Roll back ${countOf(members.length, 'site')}` : 'Roll back'}
      disabledReason={(members.length === 0 && lack) || refusal}
      mutation={start}
      onSubmit={() => start.mutate({ body: { action: 'rollback', revisions, message: typed.trim() || undefined } })}
      onClose={onClose}
    >
      <QueryState query={choices}>
        {(all) =>
          all.length === 0 ? (
            <Notice>None of these sites has a rollout to undo. To undo another revision, select one site.</Notice>
          ) : (
            <NativeSelect
              label="What to undo"
              data={[
                ...(choice ? [] : [{ value: '', label: 'Choose' }]),
                ...all.map(({ value, label }) => ({ value, label })),
              ]}
              value={choice?.value ?? ''}
              onChange={({ currentTarget }) => setValue(currentTarget.value)}
            />
          )
        }
      </QueryState>
      {choice?.rollout && <Consequence rollout={choice.rollout} chosen={sites} />}
      {id !== '' && <QueryState query={plan}>{(found) => <RollBackSummary plan={found} />}</QueryState>}
      <RemarkInput label="Reason (optional)" maxLength={9000} value={typed} onChange={setTyped} />
      {choice?.rollout && <Moves rollout={choice.rollout} chosen={sites} />}
      {plan.data && <RollBackChanges plan={plan.data} />}
    </FormDialog>
  );
}

interface RolloutProps {
  readonly rollout: PastRollout;
  readonly chosen: readonly Site[];
}

function Consequence({ rollout: { sites }, chosen }: RolloutProps): ReactNode {
  const reached = new Set(sites.map(({ variant }) => variant));
  const underWay = chosen.filter(
    ({ variant, wanted, published }) => reached.has(variant) && wanted && wanted.id !== published?.upstream?.id,
  ).length;
  return (
    <>
      <Text>
        Each site gets a proposal that undoes the rollout, and keeps its later edits and hotfixes. Nothing is deployed,
        and no variant moves, until you approve.
      </Text>
      {underWay > 0 && (
        <Notice tone="warn">This also gives up an unpublished rollout at {countOf(underWay, 'site')}.</Notice>
      )}
    </>
  );
}

/** It may be long, so it goes below the fields of the dialog. */
function Moves({ rollout: { label, sites }, chosen }: RolloutProps): ReactNode {
  const others = chosen.length - sites.length;
  const names = siteNames(sites.map(({ revision }) => revision));
  const rows = sites.map((site, at) => ({ ...site, name: names[at] })).sort((a, b) => +!a.refusal - +!b.refusal);
  return (
    <>
      <ShowMore items={rows} first={8}>
        {(shown) => (
          <ul className={classes.moves} aria-label="From and to">
            {shown.map(({ variant, name, revision, before, refusal }) => (
              <li key={variant}>
                <span>
                  <strong>{name}</strong> <small>undoes v{revision.revision}</small>
                </span>
                <span>
                  {label} <IconArrowRight size={13} role="img" aria-label="to" /> <strong>{before ?? 'unknown'}</strong>
                </span>
                {refusal && <p>Left out. {refusal}</p>}
              </li>
            ))}
          </ul>
        )}
      </ShowMore>
      {others > 0 && (
        <Text c="dimmed" size="xs">
          {countOf(others, 'other site does', 'other sites do')} not hold this rollout.
        </Text>
      )}
    </>
  );
}

function useChoices(sites: readonly Site[]): Parameters<typeof QueryState<Choice[]>>[0]['query'] {
  const [first] = sites;
  const single = sites.length === 1 ? first : undefined;
  const rollouts = useQuery({ ...apiQuery('GET /fleet/rollouts', { query: useFleetFilter() }), gcTime: 0 });
  const names = new Set(sites.map(({ variant }) => variant));
  const ofRollout = ({ id, label, sites: all }: PastRollout): Choice[] => {
    const reached = all.filter(({ variant }) => names.has(variant));
    if (reached.length === 0) return [];
    const members = reached.filter(({ refusal }) => refusal === null);
    const words = `The rollout of ${label} (${countOf(reached.length, 'site')})`;
    return [{ value: id, label: words, members, rollout: { id, label, sites: reached } }];
  };
  const revisions = (single?.undoable ?? []).map((revision) => ({
    value: revision.id,
    label: `${revisionTitle(revision)} (${revision.workspace})`,
    members: [{ variant: single?.variant ?? '', revision }],
  }));
  return { ...rollouts, data: rollouts.data && [...rollouts.data.items.flatMap(ofRollout), ...revisions] };
}
