import { Checkbox, Group, Select } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useLackOf } from '../account/use-session';
import { apiQuery, useApiMutation } from '../api/queries';
import { nameFromAddress } from '../catalog/address-name';
import { useClusters } from '../catalog/use-clusters';
import { useRepositories } from '../catalog/use-repositories';
import { countOf, notifyDone } from '../ui';
import { FormDialog } from '../ui/form-dialog';
import { NameInput } from '../ui/name-input';
import { firstFree } from '../ui/names';
import { notifyWarning } from '../ui/notify';
import { CredentialSelect, suggestedCredential } from './credential-select';
import { PorchFields, type PorchSettings } from './porch-fields';
import { type PublishingChoice, PublishingFields } from './publishing-fields';

/** No cluster can have this name. */
const VERANDA = 'Veranda';

export function RegisterDialog({ onClose }: { onClose: () => void }): ReactNode {
  const taken = useRepositories()?.map((repository) => repository.name) ?? [];
  const denied = useLackOf('admin', 'all repositories');
  const [url, setUrl] = useState('');
  const [typedName, setName] = useState<string>();
  const [branch, setBranch] = useState('');
  const [directory, setDirectory] = useState('');
  const [deployment, setDeployment] = useState(false);
  const [publishing, setPublishing] = useState<PublishingChoice>({ publish: null, postsOnPullRequests: false });
  const porches = useClusters().filter(({ porch }) => porch);
  const [keeper, setKeeper] = useState(VERANDA);
  const [porchSettings, setPorchSettings] = useState<PorchSettings>({});
  const cluster = porches.find(({ name }) => name === keeper);
  const credentials = useQuery(apiQuery('GET /credentials', {})).data?.items ?? [];
  const [chosen, choose] = useState<string | null>();
  const credential = chosen === undefined ? suggestedCredential(credentials, url) : chosen;
  const register = useApiMutation('POST /repositories', (added) => {
    notifyDone(
      `Registered ${added.name}, with ${countOf(added.packageCount, 'package')}.${added.publish === 'push' ? '' : ' It is published by pull request.'}`,
    );
    if (added.obstacles.length > 0) notifyWarning(added.obstacles.join(' '));
    onClose();
  });
  // The new repository may be listed before the answer comes, and must not push its own name aside.
  const sent = register.isPending ? register.variables.body.name : undefined;
  const name = typedName ?? sent ?? firstFree(nameFromAddress(url), taken);
  const body = {
    url: url.trim(),
    name: name.trim(),
    branch: branch.trim() || undefined,
    directory: directory.trim() || undefined,
    deployment,
    ...(!cluster && { ...publishing, publish: publishing.publish ?? undefined }),
    ...(cluster ? { cluster: cluster.name, ...porchSettings } : credential && { credentials: { secret: credential } }),
  };
  return (
    <FormDialog
      title="Register a repository"
      submitLabel="Register"
      disabledReason={denied ?? cluster?.porch?.denied.register}
      mutation={register}
      onSubmit={() => register.mutate({ body })}
      onClose={onClose}
    >
      {porches.length > 0 && (
        <Select
          label="Register in"
          allowDeselect={false}
          data={[
            { value: VERANDA, label: 'Veranda, which works on git directly' },
            ...porches.map(({ name, namespace }) => ({ value: name, label: `Porch in ${name} (${namespace})` })),
          ]}
          value={keeper}
          onChange={(value) => setKeeper(value ?? VERANDA)}
        />
      )}
      <NameInput
        label="Address"
        description={
          cluster
            ? 'HTTPS, as the cluster reaches it.'
            : `HTTPS, SSH or a folder.${credentials.length > 0 ? '' : " Git's own credentials are used."}`
        }
        placeholder="https://example.com/platform/blueprints.git"
        required
        data-autofocus
        value={url}
        onChange={setUrl}
      />
      {!cluster && credentials.length > 0 && (
        <CredentialSelect credentials={credentials} value={credential} onChange={choose} />
      )}
      <NameInput label="Name" required value={name} onChange={setName} />
      <Group grow>
        <NameInput
          label="Branch"
          placeholder={cluster ? 'main' : 'The default branch'}
          value={branch}
          onChange={setBranch}
        />
        <NameInput label="Directory" placeholder="The whole repository" value={directory} onChange={setDirectory} />
      </Group>
      {cluster ? (
        <PorchFields value={porchSettings} onChange={setPorchSettings} />
      ) : (
        <PublishingFields value={publishing} onChange={setPublishing} />
      )}
      <Checkbox
        mt={4}
        label="Deployment repository"
        description="What is published here is meant to be deployed, not used as a blueprint."
        checked={deployment}
        onChange={(event) => setDeployment(event.currentTarget.checked)}
      />
    </FormDialog>
  );
}
