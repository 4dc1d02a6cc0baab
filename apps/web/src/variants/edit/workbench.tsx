import { Button } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ControlObject, ObjectPlan, ObjectRole } from '@veranda/api';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useApiMutation } from '../../api/queries';
import { PolicyPreview, usePoliciesOf } from '../../policies/policy-effect';
import {
  ActionButton,
  countOf,
  EmptyState,
  ErrorAlert,
  Notice,
  notifyDone,
  notifyError,
  notifyUndoable,
  useShortcuts,
} from '../../ui';
import { Page } from '../../ui/page';
import { useStore } from '../../ui/store';
import { blanksIn } from '../form/blanks';
import { keyClashes } from '../form/map-rows';
import { roleOf } from '../kinds';
import { ConfirmDeletionsDialog } from '../plan/deletion-consent';
import { requestFor, whyNotApplicable } from '../plan/outcomes';
import { PlanView } from '../plan/plan-view';
import { ProblemList } from '../plan/problem-list';
import { usePlan } from '../plan/use-plan';
import { listOf, useHome } from '../use-home';
import { SourcePane, type SourcePaneHandle } from './source-pane';
import classes from './workbench.module.css';

interface Props {
  readonly title: string;
  readonly listedAs: ObjectRole;
  /** The object that is being edited, if it exists. */
  readonly stored?: ControlObject;
  readonly beside?: ReactNode;
  readonly actions?: ReactNode;
  readonly notices?: ReactNode;
  /** Why the user may only read it. */
  readonly denied: string | undefined;
  readonly view: 'form' | 'yaml';
  readonly text: string;
  readonly isEdited: boolean;
  /** Whether the text can be applied even as it first stands. */
  readonly isReady?: boolean;
  readonly onChange: (text: string) => void;
  /** Returns the function that undoes it. */
  readonly onDiscard: () => () => void;
  /** Called with the text that was sent, even if the page was left meanwhile. Awaited before the screen is read again. */
  readonly onApplied: (yaml: string, plan: ObjectPlan) => unknown;
  /** Why a sound plan must not be applied from this page. */
  readonly objection: (plan: ObjectPlan) => string | false | undefined;
  /** Takes the plan's place while nothing is edited. */
  readonly idle: ReactNode;
}

/** Objects as a form or as YAML, beside the plan of what applying them would do. */
export function Workbench(props: Props): ReactNode {
  const { title, listedAs, stored, denied, text, onChange, onDiscard } = props;
  const isEdited = props.isEdited || props.isReady === true;
  const view = listedAs === 'policy' ? 'yaml' : props.view;
  const cluster = useHome();
  const source = useRef<SourcePaneHandle>(null);
  const [isConfirming, setConfirming] = useState(false);
  const blanks = view === 'form' && !stored ? blanksIn(text) : undefined;
  const { planned, isCurrent, error, retry } = usePlan(text, isEdited && !blanks && !denied);
  const apply = useApiMutation('POST /objects', (plan, { body }) => {
    setConfirming(false);
    notifyDone(`Applied ${plan.objects.length === 1 ? plan.objects[0]?.key : countOf(plan.objects.length, 'object')}.`);
    return props.onApplied(body?.yaml ?? '', plan);
  });

  const keys = planned?.plan.objects.map(({ key }) => key) ?? [];
  const isOfPolicy = (usePoliciesOf(keys).length > 0 || keys.some((key) => roleOf(key) === 'policy')) && !cluster;
  const objection = planned && props.objection(planned.plan);
  const clash = useStore(keyClashes) > 0 && 'Two rows have the same key.';
  const isPlanning = isEdited && !blanks && !error && (!planned || !isCurrent);
  const blocker =
    denied ||
    clash ||
    (!isEdited && 'Nothing is changed yet.') ||
    blanks ||
    error?.message ||
    (!planned || !isCurrent ? 'The plan is being worked out.' : objection || whyNotApplicable(planned.plan));
  const write = (message?: string): void => {
    if (!planned) return;
    const request = requestFor({ yaml: planned.yaml, cluster }, planned.plan);
    // The version on screen, which the plan's may have overtaken before the event came.
    const versions = { ...request.versions, ...(stored && { [stored.key]: stored.version }) };
    apply.mutate({ body: { ...request, versions, message } });
  };
  const submit = (): void => (planned?.plan.deletions.length ? setConfirming(true) : write());
  // The keys often come straight after the last letter, and then wait for the plan of that text.
  const [wanted, setWanted] = useState<string>();
  useShortcuts('Objects', [
    { keys: 'mod+s', label: 'Apply', enabled: !denied, run: () => !apply.isPending && setWanted(text) },
  ]);
  useEffect(() => {
    if (wanted === undefined || (wanted === text && isPlanning)) return;
    setWanted(undefined);
    if (wanted !== text) return;
    if (!blocker) submit();
    else if (isEdited || clash) notifyError(`Not applied. ${blocker}`);
  });

  const actions = (
    <>
      {props.isEdited ? (
        <Button variant="default" onClick={() => notifyUndoable('Your changes were discarded.', onDiscard())}>
          Discard changes
        </Button>
      ) : (
        props.actions
      )}
      <ActionButton loading={apply.isPending} disabledReason={!apply.isPending && blocker} onClick={submit}>
        Apply
      </ActionButton>
    </>
  );
  const judged = isEdited ? planned : stored && { yaml: stored.yaml, problems: stored.problems };
  const isRenamed =
    stored && planned?.plan.objects.length && !planned.plan.objects.some(({ key }) => key === stored.key);
  const tryAgain = (
    <Button variant="default" onClick={retry}>
      Try again
    </Button>
  );
  const list = listOf(listedAs, cluster);
  return (
    <Page title={title} trail={<Link {...list.link}>{list.title}</Link>} beside={props.beside} actions={actions}>
      {denied && (
        <Notice banner title="You cannot change it.">
          {denied}
        </Notice>
      )}
      {props.notices}
      <div className={classes.panes}>
        <SourcePane
          ref={source}
          view={view}
          hasForm={listedAs !== 'policy'}
          text={text}
          isNew={!stored}
          isReadOnly={denied !== undefined}
          isEdited={isEdited}
          judged={judged}
          onChange={onChange}
        />
        <section aria-label="Plan" aria-busy={isEdited && !blanks && !isCurrent} className={classes.plan}>
          {isEdited && !isConfirming && <ErrorAlert error={apply.error} />}
          {isEdited && <ErrorAlert error={error} action={tryAgain} />}
          {objection && <Notice tone="bad">{objection}</Notice>}
          {isRenamed ? <Notice tone="warn">{stored.key} is no longer in this YAML, and stays as it is.</Notice> : null}
          {judged && <ProblemList problems={judged.problems} onShow={(problem) => source.current?.show(problem)} />}
          {!isEdited && props.idle}
          {isEdited && blanks && <EmptyState title="The plan appears here">{blanks}</EmptyState>}
          {planned && <PlanView {...planned} />}
          {planned && isOfPolicy && !whyNotApplicable(planned.plan) && <PolicyPreview yaml={planned.yaml} />}
        </section>
      </div>
      {isConfirming && planned && (
        <ConfirmDeletionsDialog
          plan={planned.plan}
          mutation={apply}
          onConfirm={write}
          onClose={() => setConfirming(false)}
        />
      )}
    </Page>
  );
}
