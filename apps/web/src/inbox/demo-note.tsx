import { Text } from '@mantine/core';
import type { Repository } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useLackOf } from '../account/use-session';
import { useApiMutation } from '../api/queries';
import { ActionButton, Notice } from '../ui';
import { FormDialog } from '../ui/form-dialog';

/** What it promises is not true of the user's own repositories, so beside those it names the demo's. */
export function DemoNote({ repositories }: { repositories: readonly Repository[] }): ReactNode {
  const demo = repositories.filter((repository) => repository.demo);
  const [asking, setAsking] = useState(false);
  const remove = useApiMutation('DELETE /demo');
  const names = new Intl.ListFormat('en').format(demo.map(({ name }) => name));
  const denied = useLackOf('admin', 'all repositories');
  if (demo.length === 0) return null;
  const ask = (
    <ActionButton variant="default" disabledReason={denied} onClick={() => setAsking(true)}>
      Remove demo
    </ActionButton>
  );
  return (
    <>
      {demo.length === repositories.length ? (
        <Notice tone="accent" title="This is a demo." action={ask}>
          Its git repositories are real, but live only on this machine. Review a proposal or take an upgrade: nothing is
          deployed.
        </Notice>
      ) : (
        <Notice title="The demo is still here." action={ask}>
          Only {names} {demo.length === 1 ? 'is' : 'are'} for practice. What you approve in any other repository is
          published for real.
        </Notice>
      )}
      {asking && (
        <FormDialog
          title="Remove the demo?"
          submitLabel="Remove demo"
          danger
          mutation={remove}
          onSubmit={() => remove.mutate({})}
          onClose={() => setAsking(false)}
        >
          <Text>
            This deletes {names} for good, with any drafts and packages that you made there. Your own repositories are
            not touched.
          </Text>
        </FormDialog>
      )}
    </>
  );
}
