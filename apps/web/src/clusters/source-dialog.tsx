import { Select, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Cluster } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery, useApiMutation } from '../api/queries';
import { ErrorAlert, notifyDone } from '../ui';
import { FormDialog } from '../ui/form-dialog';

const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };

export function SourceDialog({ cluster, onClose }: { cluster: Cluster; onClose: () => void }): ReactNode {
  const params = { name: cluster.name };
  const custom = useQuery(apiQuery('GET /clusters/:name/kinds', { params })).data?.items ?? [];
  const kinds = new Map([CONFIG_MAP, ...custom].map((it) => [`${it.kind} (${it.apiVersion})`, it]));
  const [label, setLabel] = useState([...kinds.keys()][0] ?? '');
  const [name, setName] = useState<string | null>(null);
  const kind = kinds.get(label) ?? CONFIG_MAP;
  const objects = useQuery(apiQuery('GET /clusters/:name/sources', { params, query: kind }));
  const add = useApiMutation('POST /clusters/:name/sources', ({ key }) => {
    notifyDone(`Variants can now inject ${key}.`);
    onClose();
  });
  return (
    <FormDialog
      title={`Add an injection source from ${cluster.name}`}
      submitLabel="Add source"
      disabledReason={name === null && 'Choose an object first.'}
      mutation={add}
      onSubmit={() => add.mutate({ params, body: { ...kind, name: name ?? '' } })}
      onClose={onClose}
    >
      <Text>Veranda copies the object into the control repository, and keeps that copy in step with the cluster.</Text>
      <Select
        label="Kind"
        searchable
        allowDeselect={false}
        limit={100}
        data={[...kinds.keys()]}
        value={label}
        onChange={(chosen) => {
          setLabel(chosen ?? label);
          setName(null);
        }}
      />
      <Select
        label="Object"
        description={`In the namespace ${cluster.namespace}, if the kind has namespaces.`}
        searchable
        limit={100}
        nothingFoundMessage={objects.isPending ? 'Reading…' : 'There is none'}
        data={objects.data?.items}
        value={name}
        onChange={setName}
      />
      <ErrorAlert error={objects.error} />
    </FormDialog>
  );
}
