import { IconPlus, IconSearch } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { Repository } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useLackOf } from '../account/use-session';
import { apiQuery } from '../api/queries';
import { NoRepositories } from '../catalog/no-repositories';
import { ActionButton, EmptyState, QueryState, useShortcuts } from '../ui';
import { Page } from '../ui/page';
import { SearchInput } from '../ui/search-input';
import { PublishingDialog } from './publishing-dialog';
import { RegisterDialog } from './register-dialog';
import { RepositoryTable } from './repository-table';
import { searchRepositories } from './search-repositories';
import { UnregisterDialog } from './unregister-dialog';

const route = getRouteApi('/repositories');

export function RepositoriesPage(): ReactNode {
  const { q, action } = route.useSearch();
  const navigate = route.useNavigate();
  const repositories = useQuery(apiQuery('GET /repositories', {}));
  const denied = useLackOf('admin', 'all repositories');
  const [leaving, setLeaving] = useState<Repository>();
  const [published, setPublished] = useState<Repository>();
  const register = (): unknown => navigate({ search: { q, action: 'register' }, replace: true });
  const registerMany = (): unknown => navigate({ to: '/objects/new', search: { kind: 'Repository' } });
  const search = (words?: string): unknown => navigate({ search: (old) => ({ ...old, q: words }), replace: true });
  useShortcuts('Repositories', [
    { keys: 'n', label: 'Register a repository', run: register, enabled: !denied },
    { keys: 'y', label: 'Register from YAML', run: registerMany, enabled: !denied },
  ]);
  return (
    <Page
      title="Repositories"
      beside={<SearchInput label="Search repositories" value={q} onChange={search} />}
      actions={
        <>
          <ActionButton disabledReason={denied} variant="default" onClick={registerMany}>
            Register from YAML
          </ActionButton>
          <ActionButton disabledReason={denied} leftSection={<IconPlus size={14} />} onClick={register}>
            Register repository
          </ActionButton>
        </>
      }
    >
      <QueryState query={repositories}>
        {({ items }) => {
          if (items.length === 0) return <NoRepositories />;
          const found = searchRepositories(items, q);
          if (found.length === 0) return <EmptyState icon={IconSearch} title="No repository matches" />;
          return <RepositoryTable repositories={found} onUnregister={setLeaving} onPublishing={setPublished} />;
        }}
      </QueryState>
      {action === 'register' && <RegisterDialog onClose={() => navigate({ search: { q }, replace: true })} />}
      {published && <PublishingDialog repository={published} onClose={() => setPublished(undefined)} />}
      {leaving && <UnregisterDialog repository={leaving} onClose={() => setLeaving(undefined)} />}
    </Page>
  );
}
