import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { deniedIn, type Repository } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery, useApiMutation } from '../api/queries';
import { FormDialog } from '../ui/form-dialog';
import { Message } from '../ui/message';
import { Notice } from '../ui/notice';
import { notifyDone } from '../ui/notify';
import { type PublishingChoice, PublishingFields } from './publishing-fields';

export function PublishingDialog({ repository, onClose }: { repository: Repository; onClose: () => void }): ReactNode {
  const params = { name: repository.name };
  // Only this asks the host.
  const { name, branch, host, publish, obstacles } =
    useQuery(apiQuery('GET /repositories/:name', { params })).data ?? repository;
  const [choice, setChoice] = useState<PublishingChoice>({
    publish: repository.publishIsChosen ? repository.publish : null,
    postsOnPullRequests: repository.postsOnPullRequests,
  });
  const save = useApiMutation('PATCH /repositories/:name', (saved) => {
    notifyDone(`${name} is published by ${wayOf(saved.publish)}.`);
    onClose();
  });
  return (
    <FormDialog
      title={`Publishing to ${name}`}
      submitLabel="Save"
      disabledReason={deniedIn(repository).unregister}
      mutation={save}
      onSubmit={() => save.mutate({ params, body: choice })}
      onClose={onClose}
    >
      <Text>
        Approved changes reach <code>{branch}</code> by {wayOf(publish)}
        {host
          ? `, on ${host}.`
          : ". Veranda does not use this host's API, so it cannot open pull requests or tell whether the branch needs them."}
      </Text>
      {obstacles.map((obstacle) => (
        <Notice key={obstacle} tone="warn">
          <Message text={obstacle} />
        </Notice>
      ))}
      <PublishingFields value={choice} onChange={setChoice} />
    </FormDialog>
  );
}

function wayOf(publish: Repository['publish']): string {
  return publish === 'push' ? 'push' : 'pull request';
}
