import { Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { useVirtualizer } from '@tanstack/react-virtual';
import { isInside } from '@veranda/krm';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useRef, useState } from 'react';
import type { Finding } from '../../../editor/preview/findings';
import { useShortcuts } from '../../../ui';
import type { WorkingFiles } from '../../../unsaved/edits';
import classes from './tree.module.css';
import { TreeRow } from './tree-row';
import { type Row, treeRows } from './tree-rows';

interface Props {
  readonly files: WorkingFiles;
  readonly findings: readonly Finding[];
  readonly openPath: string | undefined;
  /** Whether a folder is shut until it is opened, as suits a whole repository. */
  readonly startsShut?: boolean;
  readonly onOpen: (path: string, line?: number) => void;
  /** Beside the search box. */
  readonly action?: ReactNode;
  /** Below the tree. */
  readonly footer?: ReactNode;
}

const ROW_HEIGHT = 26;
// Half-typed YAML of this length takes a noticeable time to parse.
const LONGEST_FOLLOWED = 200_000;

export function FileTree({ files, findings, openPath, startsShut = false, onOpen, action, footer }: Props): ReactNode {
  const id = useId();
  const [search, scroller] = [useRef<HTMLInputElement>(null), useRef<HTMLDivElement>(null)];
  const [query, setQuery] = useState('');
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [cursorKey, setCursorKey] = useState<string>();
  // Resources are read again only in a pause, and in a large file only when it is saved.
  const [atPause] = useDebouncedValue(files, 600);
  const rows = useMemo(() => {
    const listed = [...files.keys()].map((path) => {
      const { text, savedText } = atPause.get(path) ?? {};
      return { path, text: text !== undefined && text.length > LONGEST_FOLLOWED ? savedText : text };
    });
    const isOpen = (folder: string): boolean => chosen.get(folder) ?? (!startsShut || isInside(openPath ?? '', folder));
    return treeRows(listed, { query, openPath, isOpen });
  }, [files, atPause, query, openPath, startsShut, chosen]);
  const openAt = rows.findIndex(({ key }) => key === openPath);
  const cursorAt = rows.findIndex(({ key }) => key === cursorKey);
  const startAt = query === '' ? openAt : rows.findIndex(({ type }) => type !== 'folder');
  const cursor = Math.max(0, cursorAt < 0 ? startAt : cursorAt);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 20,
  });
  useEffect(() => list.scrollToIndex(cursor), [list, cursor]);
  useShortcuts('Editor', [{ keys: 'mod+p', label: 'Find a file or resource', run: () => search.current?.select() }]);

  const activate = ({ key, type, path, line, expanded }: Row): void => {
    setCursorKey(key);
    if (type !== 'folder') onOpen(path, line);
    else setChosen(new Map([...chosen, [path, !expanded]]));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[cursor];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const toggle =
      row?.type === 'folder' && event.target === scroller.current && (row.expanded ? 'ArrowLeft' : 'ArrowRight');
    if (step) setCursorKey((rows[cursor + step] ?? row)?.key);
    else if (row && (event.key === 'Enter' || event.key === toggle)) activate(row);
    else return;
    event.preventDefault();
  };

  return (
    <div className={classes.sidebar}>
      <div className={classes.search}>
        <TextInput
          ref={search}
          type="search"
          size="xs"
          flex={1}
          aria-label="Find a file or resource"
          placeholder="Find a file or resource"
          leftSection={<IconSearch size={14} aria-hidden />}
          value={query}
          onChange={(event) => {
            setQuery(event.currentTarget.value);
            setCursorKey(undefined);
          }}
          onKeyDown={onKeyDown}
        />
        {action}
      </div>
      {rows.length === 0 && query !== '' && (
        <Text c="dimmed" p="sm">
          No file or resource matches.
        </Text>
      )}
      <div
        ref={scroller}
        className={classes.tree}
        role="tree"
        aria-label="Files"
        aria-activedescendant={rows[cursor] && `${id}-${cursor}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const row = rows[index] as Row;
            return (
              // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree holds the focus and takes the keys
              <div
                key={row.key}
                id={`${id}-${index}`}
                className={classes.row}
                style={{ top: start, height: ROW_HEIGHT, paddingLeft: 8 + row.depth * 14 }}
                role="treeitem"
                aria-level={row.depth + 1}
                aria-expanded={row.expanded}
                aria-selected={index === openAt}
                data-cursor={index === cursor}
                title={row.kind ? `${row.kind}/${row.name}` : row.path}
                onClick={() => activate(row)}
              >
                <TreeRow
                  row={row}
                  status={files.get(row.key)?.status}
                  severity={findings.find(({ file }) => file === row.key)?.severity}
                />
              </div>
            );
          })}
        </div>
      </div>
      {footer}
    </div>
  );
}
