import { IconFilterOff } from '@tabler/icons-react';
import { getRouteApi } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { SelectionBar } from '../../bulk/selection-bar';
import { StagesButton } from '../../bulk/stages/stages-button';
import { StepButton } from '../../bulk/step-button';
import { EditButton } from '../../bulk-edit/edit-button';
import { ActionButton, EmptyState, useShortcuts } from '../../ui';
import { DataTable } from '../../ui/table/data-table';
import { useSelection } from '../../ui/table/use-selection';
import { RollBackButton } from '../actions/roll-back-button';
import { RolloutDialog } from '../actions/rollout-dialog';
import { useMovable } from '../actions/use-movable';
import { RemovalButton } from '../removals/removal-button';
import { useFleet } from '../use-fleet';
import { siteColumns, siteNote } from './columns';
import { membersFor } from './members';
import { VersionCards } from './version-cards';

const route = getRouteApi('/fleet/');
const steps = ['propose', 'approve', 'reject'] as const;
const NOT_REMOVABLE = 'These sites are not published, are in Porch, or are proposed for removal already.';

export function SitesTab(): ReactNode {
  const { stage, rollout } = route.useSearch();
  const navigate = route.useNavigate();
  const sites = useFleet().data?.items.filter((site) => !stage || site.stage === stage) ?? [];
  const selection = useSelection(sites, ({ variant }) => variant);
  const { chosen } = selection;
  const subjects = chosen.length > 0 ? chosen : sites;
  const removable = chosen.filter(
    ({ published, cluster, isRemovalProposed }) => published && !cluster && !isRemovalProposed,
  );

  const setRollout = (to: string | undefined): void =>
    void navigate({ search: (old) => ({ ...old, rollout: to }), replace: true });
  const { allowed: movable, denial } = useMovable(subjects);
  const newer = movable.find((site) => site.newer)?.newer;
  const rollOut = (): void => setRollout((newer ?? movable[0]?.wanted)?.id ?? 'latest');
  useShortcuts('Fleet', [{ keys: 'u', label: 'Roll out', enabled: movable.length > 0, run: rollOut }]);
  return (
    <>
      <VersionCards />
      <SelectionBar
        selection={selection}
        noun="site"
        hint={sites.length > 0 && `Select sites, or act on all ${sites.length.toLocaleString('en')}`}
      >
        <EditButton subjects={subjects.filter(({ published }) => published)} />
        {steps.map((step) => (
          <StepButton key={step} step={step} members={membersFor(step, subjects)} />
        ))}
        <StagesButton members={membersFor('approve', subjects)} />
        <RollBackButton sites={subjects} />
        <RemovalButton
          step="remove"
          subjects={removable}
          disabledReason={
            removable.length === 0 && (chosen.length === 0 ? 'Select the sites to remove.' : NOT_REMOVABLE)
          }
        />
        <ActionButton
          variant={newer ? 'filled' : 'default'}
          disabledReason={denial ?? (sites.length === 0 && 'No site matches the filters.')}
          onClick={rollOut}
        >
          Roll out
        </ActionButton>
      </SelectionBar>
      {sites.length > 0 ? (
        <DataTable
          label="Sites"
          rows={sites}
          columns={siteColumns(sites, selection)}
          keyOf={(site) => site.variant}
          noteOf={siteNote}
        />
      ) : (
        <EmptyState icon={IconFilterOff} title="No site matches">
          Change the search, the labels or the version.
        </EmptyState>
      )}
      {rollout && !denial && <RolloutDialog sites={movable} to={rollout} onClose={() => setRollout(undefined)} />}
    </>
  );
}
