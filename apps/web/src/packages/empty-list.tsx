import { Button } from '@mantine/core';
import { IconPackage, IconSearch } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { Lifecycle } from '@veranda/api';
import type { ReactNode } from 'react';
import { NoRepositories } from '../catalog/no-repositories';
import { useRepositories } from '../catalog/use-repositories';
import { EmptyState, Loading } from '../ui';
import type { Filters } from './list-filters';

interface EmptyListProps {
  readonly noun: 'package' | 'revision';
  readonly filters: Filters & { readonly lifecycle?: Lifecycle };
}

export function EmptyList({ noun, filters: { q, repository, lifecycle } }: EmptyListProps): ReactNode {
  const repositories = useRepositories();
  if (repositories?.length === 0) return <NoRepositories />;
  if ((q ?? lifecycle) !== undefined) {
    const inside = q !== undefined && q.trim().length > 1 && (
      <Button variant="default" renderRoot={(props) => <Link to="/search" search={{ q, repository }} {...props} />}>
        Search inside packages
      </Button>
    );
    return (
      <EmptyState icon={IconSearch} title={`No ${noun} matches`} action={inside}>
        Try fewer words, or another filter.
        {inside && ` “${q}” may also be an image, a resource or a function in a package.`}
      </EmptyState>
    );
  }
  if (repositories?.some(({ state }) => state === 'loading')) return <Loading />;
  return (
    <EmptyState icon={IconPackage} title={`No ${noun}s yet`}>
      A package is a folder with a Kptfile, or a whole repository of kustomizations, charts or manifests. Create one,
      import one by its git address, or clone a blueprint.
    </EmptyState>
  );
}
