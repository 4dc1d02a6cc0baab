import { Button } from '@mantine/core';
import { IconArrowBackUp, IconBandage } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../../../api/queries';
import { countOf, EmptyState, useShortcuts } from '../../../ui';
import { stepFrom } from '../../../workbench/stepping';
import layout from '../../../workbench/workbench.module.css';
import { BuildState } from '../build-state';
import { PatchList } from './patch-list';
import { PatchView } from './patch-view';
import classes from './patches.module.css';
import { useRepairing } from './use-repairing';

interface Props {
  readonly revision: Revision;
  readonly selected: string | undefined;
  readonly onSelect: (patch: string | undefined) => void;
  /** More actions for the header. */
  readonly children?: ReactNode;
}

/** Every patch of a revision, and the selected one beside its target. */
export function PatchWorkbench({ revision, selected, onSelect, children }: Props): ReactNode {
  const params = { id: revision.id };
  const query = useQuery(apiQuery('GET /revisions/:id/patches', { params }));
  const patches = query.data?.items ?? [];
  const open = patches.filter((patch) => patch.open);
  const current = patches.find(({ id }) => id === selected) ?? open[0] ?? patches[0];
  const repairing = useRepairing(revision, () =>
    onSelect(open.find((patch) => patch !== current) ? undefined : current?.id),
  );
  const { undo, isSaving } = repairing;
  const move = (by: 1 | -1): void => onSelect(stepFrom(patches, current, by)?.id);
  useShortcuts('Patches', [
    { keys: 'j', label: 'Next patch', run: () => move(1) },
    { keys: 'k', label: 'Previous patch', run: () => move(-1) },
    { keys: 'z', label: 'Undo my last repair', enabled: undo !== undefined && !isSaving, run: () => undo?.() },
  ]);

  return (
    <BuildState query={query}>
      {() => (
        <div className={classes.workbench}>
          <div className={layout.header}>
            <h2>{open.length > 0 ? countOf(open.length, 'patch conflict') : 'No patch conflicts'}</h2>
            <span className={layout.route}>
              {revision.plain
                ? 'in the targets that it reaches'
                : `${countOf(patches.length, 'patch', 'patches')} in this package`}
            </span>
            {children}
            {undo && (
              <Button variant="default" leftSection={<IconArrowBackUp size={14} />} loading={isSaving} onClick={undo}>
                Undo
              </Button>
            )}
            {undo && open.length === 0 && (
              <Button renderRoot={(props) => <Link {...props} to="/revisions/$id/changes" params={params} />}>
                Review the changes
              </Button>
            )}
          </div>
          {current ? (
            <div className={layout.body}>
              <PatchList patches={patches} current={current} onSelect={onSelect} />
              <PatchView key={current.id} revision={revision} patch={current} repairing={repairing} />
            </div>
          ) : (
            <EmptyState icon={IconBandage} title={revision.plain ? 'Nothing to repair' : 'No patches'}>
              {revision.plain
                ? 'The patches and chart values that a draft breaks are listed here.'
                : 'Those of a kustomization that builds are listed here, each with what it matches.'}
            </EmptyState>
          )}
        </div>
      )}
    </BuildState>
  );
}
