import { Checkbox, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Revision, Risk } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../api/queries';
import { countOf, ErrorAlert, Notice } from '../ui';
import { ShowMore } from '../ui/show-more';
import classes from './risks.module.css';

interface Acknowledgement {
  /** For the request. Undefined where there is nothing to acknowledge. */
  readonly acknowledge: string[] | undefined;
  /** Why approving must wait. */
  readonly reason: string | false;
  readonly checklist: ReactNode;
}

const LOOKING = 'Still looking for risks.';

/** A checkbox for each risk that an approver must accept. `risks` is undefined while they are not known. */
export function useAcknowledgement(
  risks: readonly (Risk & { readonly where?: string | undefined })[] | undefined,
): Acknowledgement {
  // By id, so a risk whose content changes while the dialog is open has to be ticked again.
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const needed = risks?.filter(({ needsAcknowledgement }) => needsAcknowledgement) ?? [];
  const left = needed.filter(({ id }) => !ticked.has(id)).length;
  const tick = (id: string, isOn: boolean): void =>
    setTicked((old) => new Set(isOn ? [...old, id] : [...old].filter((it) => it !== id)));
  return {
    acknowledge: needed.length > 0 ? needed.map(({ id }) => id).filter((id) => ticked.has(id)) : undefined,
    reason: risks
      ? left > 0 && `Acknowledge ${countOf(left, left < needed.length ? 'more risk' : 'risk')} first.`
      : LOOKING,
    checklist: needed.length > 0 && (
      <fieldset className={classes.checklist} data-tone="warn">
        <legend>Acknowledge {countOf(needed.length, 'risk')}</legend>
        <Stack gap="xs">
          <ShowMore items={needed} first={50}>
            {(shown) =>
              shown.map(({ id, message, effect, targets, where }) => (
                <Checkbox
                  key={id}
                  checked={ticked.has(id)}
                  onChange={(event) => tick(id, event.currentTarget.checked)}
                  label={
                    <>
                      <strong className={classes.text}>{message}</strong>{' '}
                      <span className={classes.text}>
                        {effect} {where ?? (targets.length > 1 && `It is in ${countOf(targets.length, 'target')}.`)}
                      </span>
                    </>
                  }
                />
              ))
            }
          </ShowMore>
        </Stack>
      </fieldset>
    ),
  };
}

interface Asking {
  /** Gives words such as "at 3 sites". One revision by itself needs none. */
  readonly at?: (count: number) => string;
  /** Whether it is their deletion that is approved. */
  readonly deletion?: boolean;
}

/** The same, with the risks asked of the server: each distinct one once, however many revisions have it. */
export function useAcknowledgementOf(
  all: readonly Pick<Revision, 'id' | 'version'>[],
  { at, deletion }: Asking,
): Acknowledgement {
  const revisions = all.map(({ id, version }) => ({ id, version }));
  const { data, error } = useQuery({
    ...apiQuery('POST /risks', { body: { revisions, deletion } }),
    enabled: revisions.length > 0,
    staleTime: Infinity,
    gcTime: 0,
  });
  // The server refuses any risk that is not acknowledged, so a failure to list them need not hold back the others.
  const own = useAcknowledgement(
    revisions.length === 0 || (error && !data)
      ? []
      : data?.items.map((risk) => ({ ...risk, where: at && `It is ${at(risk.revisions)}.` })),
  );
  const unchecked = data?.unchecked.length ?? 0;
  const checklist = (
    <>
      {own.reason === LOOKING && <Text role="status">Looking for risks…</Text>}
      <ErrorAlert error={error} />
      {unchecked > 0 && (
        <Notice tone="warn">
          The risks {at?.(unchecked)} are not known, since something has changed or cannot be checked.
        </Notice>
      )}
      {own.checklist}
    </>
  );
  return { ...own, checklist };
}
