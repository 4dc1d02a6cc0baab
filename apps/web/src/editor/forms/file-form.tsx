import { Select } from '@mantine/core';
import {
  firstLineOf,
  identityLabel,
  identityOf,
  isMap,
  parseYaml,
  unlistedParts,
  type YamlDocument,
} from '@veranda/krm';
import { type ReactNode, useMemo } from 'react';
import { EmptyState } from '../../ui';
import { kindNameOf } from '../language/schema-library';
import type { Workspace } from '../use-workspace';
import { DocumentFields } from './document-fields';
import classes from './forms.module.css';
import { useUndoable } from './undo/use-undoable';

interface Props {
  readonly workspace: Workspace;
  readonly text: string;
  /** Picks the document. */
  readonly line: number;
  readonly onOpen: (line: number) => void;
  readonly onFocusLine: (line: number) => void;
}

/** One document of the open file as a form. */
export function FileForm({ text, line, onOpen, onFocusLine, ...props }: Props): ReactNode {
  const workspace = useUndoable(props.workspace);
  const parts = useMemo(() => unlistedParts(parseYaml(text)), [text]);
  const listed = parts.filter(({ document }) => document.fault || isMap(document.value));
  const part = listed.findLast((part) => firstLineOf(part) <= line) ?? listed[0];
  if (!part) return <EmptyState title="This file holds no resource">A form needs a map of keys and values.</EmptyState>;
  // The items of a List may share a line, and the last of them is then the one that opens.
  const choices = new Map(listed.map((choice) => [String(firstLineOf(choice)), choice]));
  return (
    <section className={classes.page} aria-label="Form">
      <header className={classes.heading}>
        {listed.length > 1 ? (
          <Select
            size="xs"
            flex={1}
            aria-label="Resource"
            searchable
            allowDeselect={false}
            data={[...choices].map(([value, { document }]) => ({ value, label: titleOf(document) }))}
            value={String(firstLineOf(part))}
            onChange={(chosen) => onOpen(Number(chosen))}
          />
        ) : (
          <h2>{titleOf(part.document)}</h2>
        )}
        <code>{kindNameOf(part.document.value).apiVersion}</code>
      </header>
      {part.document.fault ? (
        <EmptyState title="This is not valid YAML">Fix it in the text, and the form comes back.</EmptyState>
      ) : (
        <DocumentFields
          key={parts.indexOf(part)}
          workspace={workspace}
          file={workspace.path}
          index={part.index}
          part={part}
          hidden={['apiVersion', 'kind']}
          onFocusLine={onFocusLine}
        />
      )}
    </section>
  );
}

function titleOf({ value, fault }: YamlDocument): string {
  return identityLabel(identityOf(value)) || (fault ? 'Broken document' : 'Document');
}
