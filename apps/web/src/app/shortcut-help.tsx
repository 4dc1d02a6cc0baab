import { Modal, Title } from '@mantine/core';
import { IconKeyboard } from '@tabler/icons-react';
import { groupBy } from '@veranda/krm';
import { type ReactNode, useState } from 'react';
import { IconButton, useShortcuts } from '../ui';
import { KeyCaps } from '../ui/shortcuts/key-caps';
import { activeShortcuts, hasKeys, type ShortcutGroup } from '../ui/shortcuts/use-shortcuts';
import classes from './layout.module.css';

const title = 'Keyboard shortcuts';

export function ShortcutHelp(): ReactNode {
  const [groups, setGroups] = useState<ShortcutGroup[]>([]);
  const open = (): void => setGroups(activeShortcuts().filter(({ shortcuts }) => shortcuts.some(hasKeys)));
  useShortcuts('Help', [{ keys: '?', label: title, run: open }]);
  return (
    <>
      <IconButton label={title} tooltip={`${title} (?)`} onClick={open}>
        <IconKeyboard size={17} />
      </IconButton>
      <Modal opened={groups.length > 0} onClose={() => setGroups([])} title={title} size="xl">
        <div className={classes.shortcuts}>
          {[...groupBy(groups, (group) => group.title)].map(([heading, parts]) => (
            <section key={heading}>
              <Title order={3}>{heading}</Title>
              <dl>
                {parts
                  .flatMap((part) => part.shortcuts)
                  .filter(hasKeys)
                  .map(({ keys, label }) => (
                    <div key={keys}>
                      <dt>{label}</dt>
                      <dd>
                        <KeyCaps keys={keys} />
                      </dd>
                    </div>
                  ))}
              </dl>
            </section>
          ))}
        </div>
      </Modal>
    </>
  );
}
