import { NativeSelect } from '@mantine/core';
import { useNavigate, useSearch } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { isUnpublished } from '../catalog/actions';
import { revisionChoices, useRevisionMatches } from '../catalog/revision-choices';
import { useDenied } from '../catalog/use-repositories';
import { useSiblings } from '../catalog/use-siblings';
import { revisionLabel, useShortcuts } from '../ui';
import { Picker } from '../ui/picker';
import classes from './review.module.css';

// No revision's id holds a space.
const ANY = 'any revision';

/** Chooses what a revision is compared with: one of its package, its upstream, or any other. */
export function CompareSelect({ revision }: { revision: Revision }): ReactNode {
  const { against = '' } = useSearch({ strict: false });
  const navigate = useNavigate();
  const [picking, setPicking] = useState(false);
  const compareWith = (base: string): void => {
    setPicking(false);
    navigate({ to: '.', search: (old) => ({ ...old, against: base }) });
  };
  const isClosed = useDenied(revision.upstream?.current?.repository).read !== undefined;
  const hasUpstream = revision.upstream !== null && !isClosed;
  useShortcuts('Changes', [
    { label: 'Compare with upstream', run: () => compareWith('upstream'), enabled: hasUpstream },
    { label: 'Compare with any revision', run: () => setPicking(true) },
  ]);
  const others = useSiblings(revision)?.filter(({ id }) => id !== revision.id) ?? [];
  const bases = [
    { value: '', label: isUnpublished(revision) ? 'Where it began' : 'The revision before' },
    ...(hasUpstream ? [{ value: 'upstream', label: 'Upstream' }] : []),
    ...others.map((other) => ({ value: other.id, label: revisionLabel(other) })),
  ];
  const picked = bases.some(({ value }) => value === against) ? [] : [{ value: against, label: 'Another package' }];
  return (
    <>
      <NativeSelect
        size="xs"
        label="Compare with"
        classNames={{ root: classes.compare }}
        data={[...bases, ...picked, { value: ANY, label: 'Any revision…' }]}
        value={against}
        onChange={({ target }) => (target.value === ANY ? setPicking(true) : compareWith(target.value))}
      />
      {picking && <RevisionPicker onPick={compareWith} onClose={() => setPicking(false)} />}
    </>
  );
}

function RevisionPicker({ onPick, onClose }: { onPick: (id: string) => void; onClose: () => void }): ReactNode {
  const [query, setQuery] = useState('');
  const matches = useRevisionMatches(query, { limit: 30 });
  return (
    <Picker
      label="Revisions to compare with"
      placeholder="Find a revision by repository, package or name"
      query={query}
      onQuery={setQuery}
      choices={revisionChoices(matches, query, onPick)}
      request={matches}
      onClose={onClose}
    />
  );
}
