import { Group, Text } from '@mantine/core';
import type { PackageSummary, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { SelectBox } from '../bulk/selection-bar';
import { OffBranchMark, UntaggedMark } from '../catalog/branch-marks';
import { LinkToPackage, LinkToRevision } from '../catalog/links';
import { LifecycleTag, StatusTags } from '../catalog/status-tags';
import { Upstream } from '../catalog/upstream';
import { countOf, packageLabel, revisionLabel, revisionTitle, Tag, TimeAgo } from '../ui';
import type { Column } from '../ui/table/data-table';
import type { Selection } from '../ui/table/use-selection';

const allPackageColumns: (Column<PackageSummary> & { readonly fills?: (row: PackageSummary) => boolean })[] = [
  { title: 'Repository', width: '11%', cell: (row) => row.repository },
  { title: 'Latest', width: 160, cell: ({ head }) => latestCell(head) },
  {
    title: 'In progress',
    width: 170,
    fills: ({ drafts, proposals }) => drafts + proposals > 0,
    cell: ({ drafts, proposals }) => (
      <>
        {proposals > 0 && <Tag tone="warn">{countOf(proposals, 'proposal')}</Tag>}{' '}
        {drafts > 0 && <Tag>{countOf(drafts, 'draft')}</Tag>}
      </>
    ),
  },
  {
    title: 'Upstream',
    width: '25%',
    fills: ({ head }) => head.upstream !== null,
    cell: ({ head }) => <Upstream revision={head} />,
  },
  { title: 'Updated', width: 130, cell: ({ head }) => <TimeAgo at={head.updatedAt} /> },
];

function latestCell(head: Revision): ReactNode {
  if (head.lifecycle !== 'Published') return <LifecycleTag revision={head} />;
  if (head.offBranch) return <OffBranchMark />;
  if (head.untagged) return <UntaggedMark {...head.untagged} />;
  return head.onBranch ? <LifecycleTag revision={head} /> : <code>{revisionLabel(head)}</code>;
}

/** A catalog has neither upstreams nor drafts, and its descriptions need the room. */
export function packageColumns(selection: Selection<PackageSummary>): Column<PackageSummary>[] {
  const first: Column<PackageSummary> = {
    title: 'Package',
    cell: (row) => (
      <Group wrap="nowrap" gap="sm">
        <SelectBox selection={selection} row={row} name={`${row.repository}/${row.package}`} />
        <LinkToPackage of={row} data-row-link>
          {packageLabel(row)}
        </LinkToPackage>
        <Text flex={1} truncate title={row.head.description}>
          {row.head.description}
        </Text>
      </Group>
    ),
  };
  return [first, ...allPackageColumns.filter(({ fills }) => !fills || selection.rows.some(fills))];
}

function nameColumn(nameOf: (revision: Revision) => string): Column<Revision> {
  return {
    title: 'Revision',
    cell: (row) => (
      <LinkToRevision id={row.id} data-row-link>
        {nameOf(row)}
      </LinkToRevision>
    ),
  };
}

const details: Column<Revision>[] = [
  { title: 'Status', width: 280, cell: (row) => <StatusTags revision={row} /> },
  { title: 'Upstream', width: '25%', cell: (row) => <Upstream revision={row} /> },
  { title: 'By', width: '11%', cell: ({ updatedBy }) => <span title={updatedBy.email}>{updatedBy.name}</span> },
  { title: 'Updated', width: 130, cell: (row) => <TimeAgo at={row.updatedAt} /> },
];

export const revisionColumns: Column<Revision>[] = [
  nameColumn(revisionTitle),
  { title: 'Repository', width: '11%', cell: (row) => row.repository },
  ...details,
];

export const columnsWithinPackage: Column<Revision>[] = [
  nameColumn(revisionLabel),
  { title: 'Draft name', cell: (row) => !row.onBranch && <code>{row.workspace}</code> },
  ...details,
];
