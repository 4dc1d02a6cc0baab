import { Button, Checkbox, Text } from '@mantine/core';
import { type Revision, type Subject, subjectName } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { usePages } from '../api/use-pages';
import { SelectionBar } from '../bulk/selection-bar';
import { QueryState, revisionTitle } from '../ui';
import { SearchInput } from '../ui/search-input';
import { useSelection } from '../ui/table/use-selection';
import classes from './bulk-edit.module.css';
import { PreviewDialog } from './preview-dialog';

interface Props {
  readonly draft: Revision;
  readonly onClose: () => void;
}

/** Merges what a draft changes into other packages, or into the other targets of its repository. */
export function ApplyToOthersDialog(props: Props): ReactNode {
  const [q, setQ] = useState('');
  const List = props.draft.plain ? OtherTargets : OtherPackages;
  return <List {...props} q={q} onSearch={setQ} />;
}

interface ListProps extends Props {
  readonly q: string;
  readonly onSearch: (q: string) => void;
}

function OtherPackages(props: ListProps): ReactNode {
  const { draft, q } = props;
  const pages = usePages('GET /packages', { q, limit: 1000 });
  const rows = (pages.data?.pages.flatMap(({ items }) => items) ?? [])
    .filter(({ head }) => !head.plain && head.lifecycle === 'Published')
    .filter((it) => it.repository !== draft.repository || it.package !== draft.package);
  return <Choice {...props} noun="package" rows={rows} pages={pages} />;
}

function OtherTargets(props: ListProps): ReactNode {
  const { draft, q } = props;
  const pages = usePages('GET /targets', { q, limit: 1000 });
  const rows = (pages.data?.pages.flatMap(({ items }) => items) ?? [])
    .filter((it) => it.repository === draft.repository && it.package === '.' && !it.kind.includes('helm'))
    .map(({ repository, name }) => ({ repository, package: '.', target: name }));
  return <Choice {...props} noun="target" rows={rows} pages={pages} />;
}

interface ChoiceProps extends ListProps {
  readonly noun: string;
  readonly rows: readonly Subject[];
  readonly pages: ReturnType<typeof usePages<'GET /packages' | 'GET /targets'>>;
}

function Choice({ draft, q, noun, rows, pages, onSearch, onClose }: ChoiceProps): ReactNode {
  const selection = useSelection(rows, subjectName);
  const edit = { change: { revision: draft.id, version: draft.version } };
  return (
    <PreviewDialog
      title={`Apply ${revisionTitle(draft)} to others`}
      subjects={selection.chosen}
      edit={edit}
      workspace={draft.workspace}
      onClose={onClose}
    >
      <Text c="dimmed">
        What this draft has saved is merged into each. Where one has a value of its own, its draft gets a conflict.
      </Text>
      <div className={classes.choices}>
        <SelectionBar selection={selection} noun={noun} hint={`Select the ${noun}s that get the change`}>
          <SearchInput label={`Find ${noun}s`} value={q} onChange={onSearch} />
        </SelectionBar>
        <div>
          <QueryState query={pages}>
            {() => (
              <>
                {rows.length === 0 && <Text c="dimmed">No other {noun} was found.</Text>}
                {rows.map((row) => (
                  <Checkbox
                    key={subjectName(row)}
                    size="xs"
                    py={4}
                    label={subjectName(row)}
                    checked={selection.has(row)}
                    onChange={({ nativeEvent }) => selection.toggle(row, (nativeEvent as MouseEvent).shiftKey)}
                  />
                ))}
                {pages.hasNextPage && (
                  <Button variant="default" loading={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
                    Show more
                  </Button>
                )}
              </>
            )}
          </QueryState>
        </div>
      </div>
    </PreviewDialog>
  );
}
