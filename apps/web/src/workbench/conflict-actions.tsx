import { Button, Menu } from '@mantine/core';
import { IconChevronDown } from '@tabler/icons-react';
import type { Conflict } from '@veranda/api';
import { Fragment, type ReactNode } from 'react';
import { countOf, useShortcuts } from '../ui';
import { openIn, type Scope } from './choices/selection';
import type { Choosing } from './choices/use-workbench';
import { KeyHint } from './key-hint';
import { type Rival, type Wording, wordingFor } from './wording';

export const rivals = ['upstream', 'local'] as const;
export const takeKeys = { upstream: 'u', local: 'l' };
const scopeKeys = { resource: 'shift', file: 'alt' };

export function take({ choose }: Choosing, side: Rival | 'both'): void {
  void choose(({ id, canKeepBoth }) => (side === 'both' && !canKeepBoth ? [] : [{ id, take: side }]));
}

interface Props {
  readonly conflict: Conflict;
  readonly workbench: Choosing;
  readonly wording: Wording;
}

/** The choices that belong to neither side's pane, and the keys for all choices. */
export function ConflictActions({ conflict, workbench, wording }: Props): ReactNode {
  const { items, choose } = workbench;
  const reopen = (): void => void choose(({ id, resolution }) => (resolution ? [{ id, reopen: true }] : []));
  const forMany = (scope: Scope, side: Rival): { keys: string; label: string; once: true; run: () => void } => ({
    once: true,
    keys: `${scopeKeys[scope]}+${takeKeys[side]}`,
    label: `${wording.take[side]} in the whole ${scope}`,
    run: () => choose((selected, all) => openIn(all, selected, scope).map(({ id }) => ({ id, take: side }))),
  });
  const own = wordingFor(wording, conflict);
  const scopes = ['resource', 'file'] as const;
  useShortcuts('Conflicts', [
    ...rivals.map((side) => ({
      keys: takeKeys[side],
      label: own.take[side],
      once: true,
      run: () => take(workbench, side),
    })),
    { keys: 'b', label: 'Keep both, where that has a meaning', once: true, run: () => take(workbench, 'both') },
    { keys: 'r', label: 'Reopen', run: reopen },
    ...scopes.flatMap((scope) => rivals.map((side) => forMany(scope, side))),
  ]);
  const crowded = scopes.filter(
    (scope) =>
      (scope === 'file' || conflict.resource) && openIn(items, conflict, scope).some(({ id }) => id !== conflict.id),
  );

  return (
    <>
      {conflict.resolution && (
        <Button variant="default" aria-keyshortcuts="r" rightSection={<KeyHint>R</KeyHint>} onClick={reopen}>
          Reopen
        </Button>
      )}
      {conflict.canKeepBoth && (
        <Button
          variant="default"
          aria-keyshortcuts="b"
          rightSection={<KeyHint>B</KeyHint>}
          onClick={() => take(workbench, 'both')}
        >
          Keep both
        </Button>
      )}
      {crowded.length > 0 && (
        <Menu>
          <Menu.Target>
            <Button variant="default" rightSection={<IconChevronDown size={14} />}>
              Resolve several
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {crowded.map((scope) => (
              <Fragment key={scope}>
                <Menu.Label>
                  {countOf(openIn(items, conflict, scope).length, 'open conflict')} in {conflict[scope]}
                </Menu.Label>
                {rivals.map((side) => {
                  const { keys, label, run } = forMany(scope, side);
                  return (
                    <Menu.Item key={side} rightSection={<KeyHint>{keys}</KeyHint>} onClick={run}>
                      {label}
                    </Menu.Item>
                  );
                })}
              </Fragment>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
    </>
  );
}
