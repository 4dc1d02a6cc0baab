import { useQuery } from '@tanstack/react-query';
import type { ImpactGroup } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import { ImpactGroups } from '../../impact/impact-groups';
import { TargetLinks } from '../../impact/target-links';
import { countOf, ErrorAlert } from '../../ui';
import type { Workspace } from '../use-workspace';
import classes from './preview.module.css';

/** The targets that the open file goes into, and what the draft changes in them with its unsaved edits. */
export function ImpactPane({ workspace: { revision, path, files, impact } }: { workspace: Workspace }): ReactNode {
  const request = { params: { id: revision.id }, query: { path: files.get(path)?.savedPath ?? path } };
  const reached = useQuery(apiQuery('GET /revisions/:id/reach', request)).data?.items;
  const { data, error, behind } = impact;
  const names = reached?.map(({ name }) => name);
  const isReached = ({ targets }: ImpactGroup): number => Number(targets.some((name) => names?.includes(name)));
  return (
    <section className={classes.pane} aria-label="Impact" aria-busy={behind}>
      <header data-tone="accent">
        {names
          ? `This file goes into ${names.length > 0 ? countOf(names.length, 'target') : 'no target'}`
          : 'Finding its targets…'}
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div className={classes.impact} tabIndex={0}>
        <div>
          <TargetLinks key={path} id={revision.id} names={names ?? []} first={3} />
          <ErrorAlert error={error} />
          {data && (
            <h2>This draft changes {data.targets.length > 0 ? countOf(data.targets.length, 'target') : 'no target'}</h2>
          )}
        </div>
        {data && (
          <ImpactGroups revision={revision} groups={data.groups.toSorted((a, b) => isReached(b) - isReached(a))} />
        )}
      </div>
    </section>
  );
}
