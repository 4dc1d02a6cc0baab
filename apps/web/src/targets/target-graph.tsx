import { Select } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { GraphNode, Target } from '@veranda/api';
import { comparePaths, ownValue } from '@veranda/krm';
import { type ReactNode, useMemo } from 'react';
import { apiQuery } from '../api/queries';
import { QueryState } from '../ui';
import { type PlacedNode, placeNodes } from './graph-layout';
import { kindWords, shortName, TargetLink } from './target-link';
import classes from './targets.module.css';
import type { TargetsSearch } from './targets-search';

interface Props {
  readonly repository: string;
  readonly targets: readonly Target[];
  readonly application: string | undefined;
  readonly onChange: (change: TargetsSearch) => void;
}

/** Past this, a picture of the whole repository tells nothing. */
const MOST_AT_ONCE = 60;

export function TargetGraph({ repository, targets, onChange, ...props }: Props): ReactNode {
  const applications = [...new Set(targets.map(({ application }) => application))].sort(comparePaths);
  const isSmall = targets.length <= MOST_AT_ONCE;
  const application = props.application ?? (isSmall ? undefined : applications[0]);
  const request = { params: { name: repository }, query: { application } };
  const query = useQuery(apiQuery('GET /repositories/:name/graph', request));
  return (
    <>
      <div className={classes.toolbar}>
        <Select
          size="xs"
          w={320}
          aria-label="Application"
          placeholder="All applications"
          searchable
          allowDeselect={isSmall}
          data={applications}
          value={application ?? null}
          onChange={(name) => onChange({ application: name ?? undefined })}
        />
        <small>Each builds on those to its left. Targets have a coloured edge.</small>
      </div>
      <QueryState query={query}>{({ items }) => <Picture nodes={items} targets={targets} />}</QueryState>
    </>
  );
}

const [WIDTH, HEIGHT, COLUMN, ROW] = [250, 46, 310, 56];

function Picture({ nodes, targets }: { nodes: readonly GraphNode[]; targets: readonly Target[] }): ReactNode {
  const placed = useMemo(() => new Map(placeNodes(nodes).map((node) => [node.name, node])), [nodes]);
  const all = [...placed.values()];
  const width = Math.max(0, ...all.map(({ column }) => column)) * COLUMN + WIDTH;
  const height = Math.max(0, ...all.map(({ row }) => row)) * ROW + HEIGHT;
  const lines = all.flatMap((node) =>
    node.buildsOn.flatMap((name) => placed.get(name) ?? []).map((base) => lineBetween(base, node)),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section aria-label="Graph" className={classes.graph} tabIndex={0}>
      <div style={{ width, height }}>
        <svg width={width} height={height} aria-hidden="true">
          <path d={lines.join(' ')} />
        </svg>
        <ul>
          {all.map(({ name, kind, isTarget, buildsOn, column, row }) => {
            const target = isTarget ? targets.find((it) => it.name === name) : undefined;
            const title = [name, ...buildsOn.map((base) => `builds on ${base}`)].join('\n');
            return (
              <li
                key={name}
                title={title}
                data-target={isTarget}
                style={{ left: column * COLUMN, top: row * ROW, width: WIDTH, height: HEIGHT }}
              >
                {target ? <TargetLink target={target}>{shortName(name)}</TargetLink> : <span>{shortName(name)}</span>}
                <small>{ownValue(kindWords, kind) ?? kind}</small>
              </li>
            );
          })}
        </ul>
      </div>
    </section>
  );
}

function lineBetween(base: PlacedNode, user: PlacedNode): string {
  const [x1, y1] = [base.column * COLUMN + WIDTH, base.row * ROW + HEIGHT / 2];
  const [x2, y2] = [user.column * COLUMN, user.row * ROW + HEIGHT / 2];
  const bend = (COLUMN - WIDTH) / 2;
  return `M${x1} ${y1} C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`;
}
