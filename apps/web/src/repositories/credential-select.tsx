import { Select, Text } from '@mantine/core';
import type { AnswerOf } from '@veranda/api';
import type { ReactNode } from 'react';

type Credential = AnswerOf<'GET /credentials'>['items'][number];

/** No credential can have this name. */
const NONE = 'None';

/** The narrowest credential whose address begins the typed one. The server has the last word on whether it fits. */
export function suggestedCredential(credentials: readonly Credential[], address: string): string | null {
  const fitting = credentials.filter(({ url }) => `${bare(address)}/`.startsWith(`${bare(url)}/`));
  return fitting.sort((a, b) => bare(b.url).length - bare(a.url).length)[0]?.name ?? null;
}

/** One spelling for `ssh://git@host/path` and `git@host:path`. */
function bare(address: string): string {
  return address
    .trim()
    .replace(/^([^/:]+):(?!\/\/)/, 'ssh://$1/')
    .replace(/\/\/[^/]*@/, '//')
    .replace(/(\.git)?\/?$/, '');
}

export function CredentialSelect({
  credentials,
  value,
  onChange,
}: {
  credentials: readonly Credential[];
  value: string | null;
  onChange: (name: string | null) => void;
}): ReactNode {
  const scopeOf = (name: string | null): string => {
    const url = credentials.find((credential) => credential.name === name)?.url;
    return url ? `For addresses under ${url}` : "Git's own credentials are used, if it has any.";
  };
  return (
    <Select
      label="Credential"
      description={scopeOf(value)}
      allowDeselect={false}
      data={[NONE, ...credentials.map(({ name }) => name)]}
      renderOption={({ option }) => (
        <div>
          {option.label}
          <Text size="xs" c="dimmed">
            {scopeOf(option.value)}
          </Text>
        </div>
      )}
      value={value ?? NONE}
      onChange={(name) => onChange(name === NONE ? null : name)}
    />
  );
}
