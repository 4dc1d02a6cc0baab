import { Checkbox, Select } from '@mantine/core';
import type { Repository } from '@veranda/api';
import type { ReactNode } from 'react';

export interface PublishingChoice {
  /** Null follows the git host's rules. */
  readonly publish: Repository['publish'] | null;
  readonly postsOnPullRequests: boolean;
}

const WAYS = [
  { value: 'host', label: 'By pull request if the git host protects the branch' },
  { value: 'pull-request', label: 'Always by pull request' },
  { value: 'push', label: 'Always by push' },
];

export function PublishingFields({
  value,
  onChange,
}: {
  value: PublishingChoice;
  onChange: (value: PublishingChoice) => void;
}): ReactNode {
  return (
    <>
      <Select
        label="Publish"
        allowDeselect={false}
        data={WAYS}
        value={value.publish ?? 'host'}
        onChange={(way) => onChange({ ...value, publish: way === 'push' || way === 'pull-request' ? way : null })}
      />
      <Checkbox
        mt={4}
        label="Post on other people's pull requests"
        description="One comment with the impact, kept up to date, and the status veranda/checks."
        checked={value.postsOnPullRequests}
        onChange={({ currentTarget }) => onChange({ ...value, postsOnPullRequests: currentTarget.checked })}
      />
    </>
  );
}
