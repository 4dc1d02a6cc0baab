import { Checkbox, SegmentedControl, Text } from '@mantine/core';
import { useNavigate, useSearch } from '@tanstack/react-router';
import type { Diff, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { countOf, useShortcuts } from '../ui';
import { CompareSelect } from './compare-select';
import classes from './review.module.css';

export type View = 'fields' | 'split' | 'inline';

const views: { value: View; label: string }[] = [
  { value: 'fields', label: 'Fields' },
  { value: 'split', label: 'Split' },
  { value: 'inline', label: 'Inline' },
];

interface Props {
  readonly revision: Revision;
  readonly diff: Diff | undefined;
  /** At the start of the bar. */
  readonly children?: ReactNode;
}

export function DiffToolbar({ revision, diff, children }: Props): ReactNode {
  const { view = 'fields', show } = useSearch({ strict: false });
  const navigate = useNavigate();
  const toggleEffects = (): unknown =>
    navigate({ to: '.', search: (old) => ({ ...old, show: show ? undefined : 'edits' }), replace: true });
  const effects = view === 'fields' ? (diff?.changes.filter(({ setBy }) => setBy).length ?? 0) : 0;
  useShortcuts('Changes', [{ keys: 'h', label: 'Hand edits only, or all', run: toggleEffects, enabled: effects > 0 }]);
  return (
    <div className={classes.toolbar}>
      {children}
      <CompareSelect revision={revision} />
      <Text c="dimmed" flex={1} truncate>
        {diff && `${countOf(diff.files.length, 'file')}, ${diff.against ? `against ${diff.against}` : 'all new'}`}
      </Text>
      {effects > 0 && (
        <Checkbox
          size="xs"
          label={`Hide ${countOf(effects, 'change')} by the pipeline`}
          checked={show === 'edits'}
          onChange={toggleEffects}
        />
      )}
      <ViewControl />
    </div>
  );
}

export function ViewControl(): ReactNode {
  const { view = 'fields' } = useSearch({ strict: false });
  const navigate = useNavigate();
  const showAs = (next: View): unknown =>
    navigate({ to: '.', search: (old) => ({ ...old, view: next === 'fields' ? undefined : next }), replace: true });
  useShortcuts('Changes', [
    { keys: 't', label: 'Text or fields', run: () => showAs(view === 'fields' ? 'split' : 'fields') },
    { keys: 'i', label: 'Inline or split text', run: () => showAs(view === 'inline' ? 'split' : 'inline') },
  ]);
  return <SegmentedControl size="xs" aria-label="Show changes as" data={views} value={view} onChange={showAs} />;
}
