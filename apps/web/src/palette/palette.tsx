import { Text } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import type { PackageSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { apiQuery } from '../api/queries';
import { revisionChoices, useRevisionMatches } from '../catalog/revision-choices';
import { packagePlace } from '../ui/names';
import { type Choice, Picker } from '../ui/picker';
import { KeyCaps } from '../ui/shortcuts/key-caps';
import type { ShortcutGroup } from '../ui/shortcuts/use-shortcuts';
import { hasWords } from '../ui/words';

const MOST_EACH = 6;
// The server lists by name, so the best matches may not be its first.
const CANDIDATES = 50;

interface PaletteProps {
  /** What the screen behind it offers. */
  readonly commands: readonly ShortcutGroup[];
  readonly query: string;
  readonly onQuery: (query: string) => void;
  readonly onClose: () => void;
}

export function Palette({ commands, query, onQuery, onClose }: PaletteProps): ReactNode {
  const navigate = useNavigate();
  const q = query.trim();
  const revisions = useRevisionMatches(q, { enabled: q !== '', limit: CANDIDATES });
  const packages = useQuery({
    ...apiQuery('GET /packages', { query: { q, limit: CANDIDATES } }),
    enabled: q !== '',
    placeholderData: keepPreviousData,
  });
  const openPackage = ({ repository, package: name }: PackageSummary): unknown =>
    navigate({ to: '/repositories/$repository/package', params: { repository }, search: { name } });
  const openRevision = (id: string): unknown => navigate({ to: '/revisions/$id', params: { id } });
  const inPackages = (q ? (packages.data?.items ?? []) : []).map((found) => packageChoice(found, openPackage));
  const isNamed = ({ label }: Choice): boolean => hasWords(label, q);
  const described = packages.isPlaceholderData ? [] : inPackages.filter((choice) => !isNamed(choice));
  const search: Choice = {
    key: 'search',
    group: 'Search',
    label: `Search inside packages for “${q}”`,
    pick: () => navigate({ to: '/search', search: { q } }),
  };
  const choices = [
    ...commandChoices(commands, q),
    ...closest(inPackages.filter(isNamed)),
    ...closest(q ? revisionChoices(revisions, q, openRevision).filter(isNamed) : []),
    ...closest(described).map((choice) => ({ ...choice, group: 'Other matching packages' })),
    ...(q.length > 1 ? [search] : []),
  ];
  // Closed first, so that a command finds the focus where it was.
  const closingFirst = (choice: Choice): Choice => ({
    ...choice,
    pick: () => {
      flushSync(onClose);
      choice.pick();
    },
  });
  return (
    <Picker
      label="Command palette"
      placeholder="Run a command, or find a package"
      query={query}
      onQuery={onQuery}
      choices={choices.map(closingFirst)}
      request={{ isFetching: packages.isFetching || revisions.isFetching, error: packages.error ?? revisions.error }}
      onClose={onClose}
    />
  );
}

/** Of names that all hold the words typed, the shortest are the nearest to them. */
function closest(choices: readonly Choice[]): Choice[] {
  return choices.toSorted((a, b) => a.label.length - b.label.length).slice(0, MOST_EACH);
}

function packageChoice(found: PackageSummary, open: (found: PackageSummary) => void): Choice {
  return {
    key: `${found.repository} ${found.package}`,
    group: 'Packages',
    label: packagePlace(found),
    aside: (
      <Text component="span" size="xs" c="dimmed" flex={100} ta="right" truncate>
        {found.head.description}
      </Text>
    ),
    pick: () => open(found),
  };
}

/** The screen's own commands come first, and those that every screen has last. */
function commandChoices(groups: readonly ShortcutGroup[], query: string): Choice[] {
  const rank = ({ title }: ShortcutGroup): number => ['Go to', 'Lists', 'Help'].indexOf(title);
  return groups
    .toSorted((a, b) => rank(a) - rank(b) || a.title.localeCompare(b.title))
    .flatMap(({ title, shortcuts }) =>
      shortcuts.map(({ keys, label, run }) => ({
        key: `${title} ${label} ${keys}`,
        group: title,
        label,
        aside: keys && <KeyCaps keys={keys} />,
        pick: run,
      })),
    )
    .filter(({ group, label }) => hasWords(`${group} ${label}`, query));
}
