import { IconArrowsDiff } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { Target } from '@veranda/api';
import { comparePaths, groupBy } from '@veranda/krm';
import type { ReactNode } from 'react';
import { SelectBox, SelectionBar } from '../bulk/selection-bar';
import { EditButton } from '../bulk-edit/edit-button';
import { DeliveryTag } from '../catalog/delivery-tag';
import { shortImage } from '../catalog/short-image';
import { Tag } from '../ui';
import { ShowMore } from '../ui/show-more';
import { type Selection, useSelection } from '../ui/table/use-selection';
import { kindWords, shortName, TargetLink } from './target-link';
import classes from './targets.module.css';
import { keyOf, subjectOf } from './use-targets';
import { WaitingChanges } from './waiting-changes';

interface Props {
  readonly targets: readonly Target[];
  readonly by: 'environment' | 'cluster';
  /** Of the columns. */
  readonly order: readonly string[];
  readonly withRepository: boolean;
}

/** Applications down, and environments or clusters across. */
export function TargetGrid({ targets, by, order, withRepository }: Props): ReactNode {
  const selection = useSelection(targets, keyOf);
  const subjects = selection.chosen.map(subjectOf);
  const rows = [...groupBy(targets, ({ repository, application }) => `${repository}:${application}`)];
  // The rows that fill the grid come before those that have only its last column.
  const isUnplaced = (row: readonly Target[]): number => Number(row.every((target) => target[by] === ''));
  rows.sort(([a, rowA], [b, rowB]) => isUnplaced(rowA) - isUnplaced(rowB) || comparePaths(a, b));
  return (
    <>
      <SelectionBar
        selection={selection}
        noun="target"
        hint="Select targets to edit them together, or to promote into them"
      >
        <EditButton subjects={subjects} />
        <EditButton subjects={subjects} kind="promote" />
      </SelectionBar>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div className={classes.grid} tabIndex={0}>
        <ShowMore items={rows} first={60}>
          {(shown) => {
            const columns = columnsOf(
              order,
              shown.flatMap(([, row]) => row.map((target) => target[by])),
            );
            return (
              <table aria-label="Targets">
                <thead>
                  <tr>
                    <th scope="col">Application</th>
                    {columns.map((column) => (
                      <th key={column} scope="col">
                        {column || `Any ${by}`}
                      </th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {shown.map(([key, row]) => (
                    <Row
                      key={key}
                      targets={row}
                      columns={columns}
                      by={by}
                      withRepository={withRepository}
                      selection={selection}
                    />
                  ))}
                </tbody>
              </table>
            );
          }}
        </ShowMore>
      </div>
    </>
  );
}

/** Those of the server's order that are in use, and last the column of targets that have none. */
function columnsOf(order: readonly string[], names: readonly string[]): string[] {
  const used = new Set(names);
  return [...new Set([...order, ...names.filter(Boolean), ''])].filter((name) => used.has(name));
}

interface RowProps extends Omit<Props, 'order'> {
  readonly columns: readonly string[];
  readonly selection: Selection<Target>;
}

function Row({ targets, columns, by, withRepository, selection }: RowProps): ReactNode {
  const { repository, application } = targets[0] as Target;
  return (
    <tr>
      <th scope="row">
        <Link
          to="/repositories/$repository/targets"
          params={{ repository }}
          search={{ part: 'graph', application }}
          title="See what it builds on"
          className={classes.application}
        >
          {application}
        </Link>
        {withRepository && <small>{repository}</small>}
      </th>
      {columns.map((column) => (
        <td key={column}>
          <ShowMore items={targets.filter((target) => target[by] === column)} first={3}>
            {(shown) => shown.map((target) => <Cell key={target.name} target={target} selection={selection} />)}
          </ShowMore>
        </td>
      ))}
    </tr>
  );
}

function Cell({ target, selection }: { target: Target; selection: Selection<Target> }): ReactNode {
  const { name, kind, status, reason, images, charts, deployments } = target;
  const deployedBy = deployments.map((by) => `${by.tool === 'flux' ? 'Flux' : 'Argo CD'}: ${by.name}`);
  const versions = [...charts.map((chart) => `${chart.name} ${chart.version}`), ...images.map(shortImage)];
  return (
    <div className={classes.cell} data-selectable>
      <header>
        <SelectBox selection={selection} row={target} name={`${target.repository}/${name}`} />
        <TargetLink target={target} title={[name, ...deployedBy].join('\n')}>
          {shortName(name)}
        </TargetLink>
        <Link
          to="."
          search={{ part: 'compare', from: keyOf(target) }}
          aria-label={`Compare ${name}`}
          title="Compare with another"
          className={classes.compare}
        >
          <IconArrowsDiff size={14} />
        </Link>
      </header>
      <small>
        {kindWords[kind]}{' '}
        {reason && (
          <span title={reason}>
            <Tag tone={status === 'failed' ? 'bad' : 'warn'}>{status}</Tag>
          </span>
        )}
        <DeliveryTag deliveries={target.deliveries} />
      </small>
      {versions.slice(0, MOST_VERSIONS).map((version) => (
        <code key={version} title={[...versions.slice(0, charts.length), ...images].join('\n')}>
          {version}
        </code>
      ))}
      {versions.length > MOST_VERSIONS && <small>and {versions.length - MOST_VERSIONS} more</small>}
      <WaitingChanges target={target} />
    </div>
  );
}

const MOST_VERSIONS = 3;
