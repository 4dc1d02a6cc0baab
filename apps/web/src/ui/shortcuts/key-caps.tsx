import { Group, Kbd } from '@mantine/core';
import { useOs } from '@mantine/hooks';
import { Fragment, type ReactNode } from 'react';
import { keyCaps } from './keys';

export function KeyCaps({ keys }: { keys: string }): ReactNode {
  const isMac = useOs() === 'macos';
  return (
    <Group component="span" gap={4} c="dimmed" wrap="nowrap">
      {keys.split(' ').map((chord, index) => (
        <Fragment key={chord}>
          {index > 0 && 'then'}
          {keyCaps(chord, isMac).map((cap) => (
            <Kbd key={cap} size="xs">
              {cap}
            </Kbd>
          ))}
        </Fragment>
      ))}
    </Group>
  );
}
