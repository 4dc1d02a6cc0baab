import { Link } from '@tanstack/react-router';
import type { Target } from '@veranda/api';
import type { ComponentProps, ReactNode } from 'react';
import classes from './targets.module.css';

export const kindWords: Readonly<Record<Target['kind'], string>> = {
  kpt: 'kpt package',
  kustomize: 'Kustomization',
  helm: 'Helm chart',
  manifests: 'Manifests',
  'flux-kustomization': 'Flux Kustomization',
  'flux-helm-release': 'Flux HelmRelease',
  'argo-application': 'Argo CD Application',
  'argo-application-set': 'Argo CD ApplicationSet',
};

/** The end of a name, which is what tells neighbours apart. */
export function shortName(name: string): string {
  return name.includes('#') ? name.replace(/^.*[#/]/, '') : name.split('/').slice(-2).join('/');
}

/** Leads to a target's output. */
export function TargetLink({
  target,
  ...props
}: { target: Target } & Pick<ComponentProps<'a'>, 'children' | 'title'>): ReactNode {
  const { revision: id, overlay } = target;
  if (id === null) return <span {...props} />;
  const search = { overlay: overlay === '.' ? undefined : overlay };
  return (
    <Link
      to="/revisions/$id/manifests"
      params={{ id }}
      search={search}
      aria-label={target.name}
      className={classes.link}
      {...props}
    />
  );
}
