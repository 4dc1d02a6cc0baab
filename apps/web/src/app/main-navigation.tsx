import { Link, useLocation, useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useShortcuts } from '../ui';
import { sectionNames, sections } from '../ui/sections';
import { sectionAt } from './current-section';

export function MainNavigation(): ReactNode {
  const navigate = useNavigate();
  const current = useLocation({ select: ({ pathname, search }) => sectionAt(pathname, search.kind) });
  useShortcuts(
    'Go to',
    Object.values(sections)
      .flat()
      .map(({ to, title, keys }) => ({ keys, label: title, yields: true, run: () => navigate({ to }) })),
  );
  return (
    <nav aria-label="Main">
      {sectionNames.map((name) => (
        <Link
          key={name}
          to={sections[name][0].to}
          activeOptions={{ exact: true, includeSearch: false }}
          aria-current={name === current || undefined}
        >
          {name}
        </Link>
      ))}
    </nav>
  );
}
