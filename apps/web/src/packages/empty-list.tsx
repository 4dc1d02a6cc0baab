import { IconPackage, IconSearch } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { NoRepositories } from '../catalog/no-repositories';
import { useRepositories } from '../catalog/use-repositories';
import { EmptyState, Loading } from '../ui';

export function EmptyList({ noun, isSearch }: { noun: 'package' | 'revision'; isSearch: boolean }): ReactNode {
  const repositories = useRepositories();
  if (repositories?.length === 0) return <NoRepositories />;
  if (isSearch) {
    return (
      <EmptyState icon={IconSearch} title={`No ${noun} matches`}>
        Try fewer words, or another filter.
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
