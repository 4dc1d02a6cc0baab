import { Checkbox, Group, PasswordInput, SegmentedControl } from '@mantine/core';
import type { BodyOf } from '@veranda/api';
import type { ReactNode } from 'react';
import { NameInput } from '../ui/name-input';

export type PorchSettings = Pick<BodyOf<'POST /repositories'>, 'credentials' | 'createBranch'>;

const blanks: Readonly<Record<string, PorchSettings['credentials']>> = {
  'No credentials': undefined,
  'New Secret': { username: '', password: '' },
  'Existing Secret': { secret: '' },
};

/** What Porch needs to reach a repository, since it does not have the user's git credentials. */
export function PorchFields({
  value,
  onChange,
}: {
  value: PorchSettings;
  onChange: (value: PorchSettings) => void;
}): ReactNode {
  const { credentials, createBranch = false } = value;
  const set = (credentials: PorchSettings['credentials']): void => onChange({ ...value, credentials });
  return (
    <>
      <SegmentedControl
        aria-label="Credentials"
        data={Object.keys(blanks)}
        value={!credentials ? 'No credentials' : 'secret' in credentials ? 'Existing Secret' : 'New Secret'}
        onChange={(choice) => set(blanks[choice])}
      />
      {credentials && 'secret' in credentials && (
        <NameInput label="Secret" required value={credentials.secret} onChange={(secret) => set({ secret })} />
      )}
      {credentials && 'password' in credentials && (
        <Group grow>
          <NameInput
            label="User"
            required
            value={credentials.username}
            onChange={(username) => set({ ...credentials, username })}
          />
          <PasswordInput
            label="Password or token"
            required
            withAsterisk={false}
            autoComplete="off"
            value={credentials.password}
            onChange={(event) => set({ ...credentials, password: event.currentTarget.value })}
          />
        </Group>
      )}
      <Checkbox
        label="Create the branch if it is missing"
        checked={createBranch}
        onChange={(event) => onChange({ ...value, createBranch: event.currentTarget.checked })}
      />
    </>
  );
}
