import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ControlObject } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery, useApiMutation } from '../../api/queries';
import { Notice, notifyDone, QueryState } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { Message } from '../../ui/message';
import { removalOf } from '../kinds';
import { useDeletionConsent } from '../plan/deletion-consent';
import { consequences, requestFor } from '../plan/outcomes';
import { useHome } from '../use-home';

interface Props {
  readonly object: ControlObject;
  readonly onClose: () => void;
  readonly onDeleted: () => Promise<unknown>;
}

export function DeleteDialog({ object, onClose, onDeleted }: Props): ReactNode {
  const change = { remove: [object.key], cluster: useHome() };
  const query = useQuery({ ...apiQuery('POST /objects/plan', { body: change }), gcTime: 0 });
  const plan = query.data;
  const consent = useDeletionConsent(plan?.deletions ?? []);
  const remove = useApiMutation('POST /objects', () => {
    notifyDone(`Removed ${object.key}.`);
    return onDeleted();
  });
  const errors = plan?.problems.filter(({ severity }) => severity === 'error') ?? [];
  const blocker = !plan ? 'The plan is being worked out.' : errors.length > 0 && 'Other objects depend on it.';
  return (
    <FormDialog
      danger
      title={`${removalOf(object.role)} ${object.key}`}
      submitLabel={removalOf(object.role)}
      disabledReason={blocker || consent.lack}
      mutation={remove}
      onSubmit={() => plan && remove.mutate({ body: { ...requestFor(change, plan), message: consent.message } })}
      onClose={onClose}
    >
      <QueryState query={query}>
        {(found) => (
          <>
            {errors.length === 0 && <Text>{consequences(found)}</Text>}
            {found.problems.map(({ severity, file, line, message }) => (
              <Notice
                key={`${file}${line}${message}`}
                {...(severity === 'error' ? { tone: 'bad', title: `${file}:${line}` } : { tone: 'warn' })}
              >
                <Message text={message} />
              </Notice>
            ))}
            {consent.field}
          </>
        )}
      </QueryState>
    </FormDialog>
  );
}
