import { useNavigate, useSearch } from '@tanstack/react-router';
import type { Conflict, ConflictGroup, GroupMember, Resolution } from '@veranda/api';
import type { ReactNode } from 'react';
import { useApiMutation } from '../../api/queries';
import { useAllowed } from '../../catalog/use-repositories';
import { ActionButton, countOf, notifyError, Tag, useShortcuts } from '../../ui';
import { Message } from '../../ui/message';
import { useAskBeforeClosing } from '../../ui/use-ask-before-closing';
import { resolutionOf } from '../../workbench/choices/selection';
import type { Choosing } from '../../workbench/choices/use-workbench';
import { ConflictView } from '../../workbench/conflict-view';
import { typedAt, useUnapplied } from '../../workbench/result/unapplied';
import { findAfter } from '../../workbench/stepping';
import { resolutionTag, sentence, takenBy, type Wording, wordingFor, wordings } from '../../workbench/wording';
import classes from '../bulk.module.css';
import { useIsRunning } from '../jobs/job-status';
import { SideList } from '../side-list';
import { SiteLinks } from '../site-names';
import { useSubjects } from '../subjects';
import { useDecisions } from './use-decisions';

const manySites: Wording = {
  ...wordings.upgrade,
  names: { base: 'Base', upstream: 'Blueprint', local: 'These sites' },
  take: { upstream: 'Take the blueprint', local: 'Keep the sites’' },
};

const wordingOf = ({ kind, sites }: ConflictGroup): Wording =>
  kind === 'upgrade' && sites[0]?.variant ? manySites : wordings[kind];
const signatureOf = ({ conflict }: ConflictGroup): string => conflict.signature;

export function GroupWorkbench({ groups }: { groups: readonly [ConflictGroup, ...ConflictGroup[]] }): ReactNode {
  const { group: named } = useSearch({ strict: false });
  const navigate = useNavigate();
  const subjects = useSubjects();
  const { made, decide } = useDecisions();
  const isOpen = (group: ConflictGroup): boolean => !made[signatureOf(group)];
  const selected = groups.find((group) => signatureOf(group) === named) ?? groups.find(isOpen) ?? groups[0];
  const select = (group: ConflictGroup): void =>
    void navigate({ to: '.', search: (old) => ({ ...old, group: signatureOf(group) }), replace: true });

  const conflict: Conflict = { ...selected.conflict, resolution: made[signatureOf(selected)] ?? null };
  const choose: Choosing['choose'] = async (choicesFor) => {
    const choices = choicesFor(conflict, [conflict]);
    for (const choice of choices) {
      const resolution = resolutionOf(choice) ?? undefined;
      decide(conflict.signature, resolution);
      select((resolution && findAfter(groups, groups.indexOf(selected), isOpen)) ?? selected);
    }
    return choices.length > 0;
  };
  const { allowed, denial } = useAllowed(
    selected.sites,
    ({ revision }, deniedIn) => deniedIn(revision.repository).save,
  );
  const sample = (allowed[0] ?? selected.sites[0]) as GroupMember;
  return (
    <>
      <DecisionBar groups={groups} />
      <div className={classes.split}>
        <SideList
          label="Distinct conflicts"
          noun="conflict"
          keys={['k', 'j']}
          items={groups}
          selected={selected}
          keyOf={signatureOf}
          onSelect={select}
        >
          {(group) => <GroupRow group={group} resolution={made[signatureOf(group)]} />}
        </SideList>
        <div className={`${classes.detail} ${classes.editors}`}>
          <ConflictView
            key={conflict.signature}
            revisionId={sample.revision.id}
            conflict={conflict}
            labels={{ ...selected.labels, local: `as in ${selected.labels.local}` }}
            workbench={{ items: [conflict], choose }}
            wording={wordingOf(selected)}
            denied={denial}
          />
          <footer className={classes.footer}>
            <strong>The same {subjects.at(selected.sites.length)}</strong>
            <SiteLinks key={conflict.signature} sites={selected.sites} />
          </footer>
        </div>
      </div>
    </>
  );
}

function GroupRow({ group, resolution }: { group: ConflictGroup; resolution: Resolution | undefined }): ReactNode {
  const { conflict, sites } = group;
  const subjects = useSubjects();
  const { words, tone } = resolution
    ? resolutionTag(resolution, wordingFor(wordingOf(group), conflict))
    : ({ words: 'Open', tone: 'bad' } as const);
  return (
    <>
      <span className={classes.line}>
        <strong>{subjects.count(sites.length)}</strong> <Tag tone={tone}>{words}</Tag>
      </span>
      <span>
        <Message text={sentence(conflict.summary)} />
      </span>
      <small>{conflict.resource ?? conflict.file}</small>
    </>
  );
}

function DecisionBar({ groups }: { groups: readonly ConflictGroup[] }): ReactNode {
  const { made } = useDecisions();
  const decided = groups.filter((group) => made[signatureOf(group)]);
  const subjects = useSubjects();
  const membersIn = (some: readonly ConflictGroup[]): GroupMember[] => [
    ...new Map(some.flatMap(({ sites }) => sites.map((member) => [member.revision.id, member] as const))).values(),
  ];
  const { allowed, denial } = useAllowed(
    groups.flatMap(({ sites }) => sites),
    ({ revision }, deniedIn) => deniedIn(revision.repository).save,
  );
  const own = new Set(allowed.map(({ revision }) => revision.id));
  const members = membersIn(decided).filter(({ revision }) => own.has(revision.id));
  const start = useApiMutation('POST /jobs');
  const isBusy = useIsRunning('rollout');
  useUnapplied();
  // Until it is applied, only this tab has a typed decision.
  useAskBeforeClosing(decided.some((group) => !takenBy(made[signatureOf(group)] ?? null)));
  const hasTypedOver = ({ conflict, sites }: ConflictGroup): boolean =>
    typedAt(sites.find(({ revision }) => own.has(revision.id))?.revision.id ?? '', {
      ...conflict,
      resolution: made[conflict.signature] ?? null,
    }) !== undefined;
  const reason =
    denial ||
    (decided.length === 0 && 'Decide a conflict first.') ||
    (isBusy && 'A rollout is still making drafts.') ||
    (decided.some(hasTypedOver) && 'You typed over a decision. Use that result, or reset it.');
  const apply = (): void => {
    const decisions = decided
      .map(signatureOf)
      .map((signature) => ({ signature, resolution: made[signature] as Resolution }));
    const variants = members.flatMap(({ variant }) => variant ?? []);
    const items = variants.length > 0 ? { variants } : { revisions: members.map(({ revision: { id } }) => ({ id })) };
    start.mutate({ body: { action: 'resolve', ...items, decisions } }, { onError: notifyError });
  };
  useShortcuts(subjects.title, [
    { keys: 'shift+a', label: 'Apply decisions', enabled: !reason && !start.isPending, run: apply },
  ]);
  const total = groups.reduce((sum, { sites }) => sum + sites.length, 0);
  return (
    <div className={classes.bar}>
      <h2>{countOf(groups.length, 'decision')}</h2>
      <span className={classes.grow}>
        for {countOf(total, 'conflict')} {subjects.at(membersIn(groups).length)}
      </span>
      <span role="status">
        {decided.length} of {groups.length} decided
      </span>
      <ActionButton ml="xs" disabledReason={reason} loading={start.isPending} onClick={apply}>
        {decided.length > 0 ? `Apply to ${subjects.count(members.length)}` : 'Apply'}
      </ActionButton>
    </div>
  );
}
