import { ActionIcon, Group, Text, Tooltip } from '@mantine/core';
import { IconCircleMinus, IconGitPullRequest, IconKey, IconPencil } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import { deniedIn, type Repository } from '@veranda/api';
import type { ReactNode } from 'react';
import { useLackOf } from '../account/use-session';
import { RefreshButton } from '../catalog/refresh-button';
import { DeliveriesButton } from '../clusters/deliveries-button';
import { IconButton, Tag, TimeAgo } from '../ui';
import { Message } from '../ui/message';
import { type Column, DataTable } from '../ui/table/data-table';
import { Labels } from '../variants/labels';

interface RepositoryTableProps {
  readonly repositories: readonly Repository[];
  readonly onUnregister: (repository: Repository) => void;
  readonly onPublishing: (repository: Repository) => void;
}

export function RepositoryTable({ repositories, onUnregister, onPublishing }: RepositoryTableProps): ReactNode {
  const actions: Column<Repository> = {
    title: 'Actions',
    width: 144,
    cell: (repository) => (
      <Group gap={2} wrap="nowrap">
        <RefreshButton name={repository.name} />
        <IconButton
          label={`Unregister ${repository.name}`}
          tooltip="Unregister"
          disabledReason={deniedIn(repository).unregister}
          onClick={() => onUnregister(repository)}
        >
          <IconCircleMinus size={16} />
        </IconButton>
        {!repository.porch && (
          <>
            <EditLink name={repository.name} />
            <IconButton
              label={`Publishing to ${repository.name}`}
              tooltip="Publishing"
              disabledReason={deniedIn(repository).unregister}
              onClick={() => onPublishing(repository)}
            >
              <IconGitPullRequest size={16} />
            </IconButton>
          </>
        )}
      </Group>
    ),
  };
  const isDelivered = repositories.some(({ deliveries }) => deliveries.length > 0);
  const shown = [...columns, ...(isDelivered ? [delivery] : []), actions];
  return <DataTable label="Repositories" rows={repositories} keyOf={(row) => row.name} columns={shown} />;
}

function EditLink({ name }: { name: string }): ReactNode {
  const denied = useLackOf('admin', 'all repositories');
  if (denied) {
    return (
      <IconButton label={`Edit ${name}`} tooltip="Edit" disabledReason={denied}>
        <IconPencil size={16} />
      </IconButton>
    );
  }
  return (
    <Tooltip label="Edit its labels and settings">
      <ActionIcon
        aria-label={`Edit ${name}`}
        renderRoot={(props) => <Link {...props} to="/objects/$kind/$name" params={{ kind: 'Repository', name }} />}
      >
        <IconPencil size={16} />
      </ActionIcon>
    </Tooltip>
  );
}

const delivery: Column<Repository> = {
  title: 'Delivery',
  width: 110,
  cell: (repository) => <DeliveriesButton repository={repository} />,
};

const columns: Column<Repository>[] = [
  {
    title: 'Repository',
    width: '24%',
    cell: ({ name, description, deployment, demo, porch, plain, packageCount }) => (
      <span title={description}>
        <Link
          {...(plain && packageCount === 1
            ? { to: '/repositories/$repository/targets', params: { repository: name } }
            : { to: '/packages', search: { repository: name } })}
          data-row-link
          style={{ marginRight: 4 }}
        >
          {name}
        </Link>{' '}
        {deployment && <Tag>Deployment</Tag>} {demo && <Tag tone="accent">Demo</Tag>}
        {porch && (
          <span title={`Kept by Porch in ${porch.cluster}, namespace ${porch.namespace}`}>
            <Tag tone="upstream">Porch</Tag>
          </span>
        )}
      </span>
    ),
  },
  {
    title: 'Address',
    cell: ({ url, credential, labels, error, readOnly, checkedAt, porch, publish, obstacles }) => (
      <>
        <code title={url}>{url}</code>{' '}
        {credential && (
          <span title={`Signs in with the credential ${credential}`}>
            <Tag>
              <IconKey size={12} aria-hidden style={{ verticalAlign: 'middle' }} /> {credential}
            </Tag>
          </span>
        )}
        {publish === 'pull-request' && (
          <>
            {' '}
            <Tag tone="accent">Pull requests</Tag>
          </>
        )}
        {Object.keys(labels).length > 0 && (
          <div>
            <Labels labels={labels} />
          </div>
        )}
        {readOnly && (
          <Text c="dimmed" pb={4} style={{ whiteSpace: 'normal' }}>
            {readOnly}
          </Text>
        )}
        {obstacles.length > 0 && (
          <Text c="var(--warn)" pb={4} style={{ whiteSpace: 'normal' }}>
            <Message text={obstacles.join(' ')} />
          </Text>
        )}
        {error && (
          <Text
            c={porch?.moved ? 'var(--warn)' : 'var(--bad)'}
            pb={4}
            style={{ whiteSpace: 'pre-line', overflowWrap: 'anywhere' }}
          >
            {error}
            {porch && !porch.moved && checkedAt && (
              <>
                {' '}
                (last seen <TimeAgo at={checkedAt} />)
              </>
            )}
          </Text>
        )}
      </>
    ),
  },
  { title: 'Branch', width: 110, cell: ({ branch }) => <code title={branch}>{branch}</code> },
  { title: 'Directory', width: 120, cell: ({ directory }) => <code title={directory}>{directory || '/'}</code> },
  {
    title: 'Packages',
    width: 84,
    cell: ({ packageCount, porch }) => !porch?.moved && packageCount.toLocaleString('en'),
  },
  {
    title: 'Status',
    width: 100,
    cell: ({ state, readOnly, checkedAt, porch, packageCount }) => {
      if (porch?.moved) return <Tag tone="warn">v1alpha2</Tag>;
      if (state === 'failing' && porch && packageCount > 0) return <Tag tone="warn">Stale</Tag>;
      if (state === 'failing') return <Tag tone="bad">Failing</Tag>;
      if (state === 'loading') return <Tag>Reading…</Tag>;
      if (readOnly) return <Tag>Read-only</Tag>;
      const [verb, at] = porch ? ['Porch fetched it', porch.syncedAt] : ['Checked', checkedAt];
      return (
        <span title={at ? `${verb} ${new Date(at).toLocaleString()}` : undefined}>
          <Tag tone="good">Ready</Tag>
        </span>
      );
    },
  },
];
