import { Link } from '@tanstack/react-router';
import type { RevisionLink } from '@veranda/api';
import type { ComponentProps, ReactNode } from 'react';

type AnchorProps = Pick<ComponentProps<'a'>, 'children' | 'className' | 'title'>;

export function LinkToPackage({
  of,
  ...props
}: AnchorProps & { of: Pick<RevisionLink, 'repository' | 'package'> }): ReactNode {
  return <Link to="/repositories/$repository/package" params={of} search={{ name: of.package }} {...props} />;
}

export function LinkToRevision({ id, ...props }: AnchorProps & { id: string }): ReactNode {
  return <Link to="/revisions/$id" params={{ id }} {...props} />;
}
