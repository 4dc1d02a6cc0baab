import { NativeSelect, SegmentedControl, Select } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { Manifests, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import { Notice, useShortcuts } from '../../ui';
import { useHasUnsavedEdits } from '../../unsaved/use-has-unsaved-edits';
import { BuildFailure } from './build-failure';
import { BuildState } from './build-state';
import { BuiltDiff } from './built-diff';
import { GitOpsNotices } from './gitops-notices';
import classes from './manifests.module.css';
import { Output } from './output';
import { OutputActions } from './output-actions';
import { overlayName } from './overlay-name';
import { PatchWorkbench } from './patches/patch-workbench';

const route = getRouteApi('/revisions/$id/manifests');

const parts = [
  { value: 'output', label: 'Output' },
  { value: 'changes', label: 'Built changes' },
  { value: 'patches', label: 'Patches' },
] as const;

export function ManifestsTab({ revision }: { revision: Revision }): ReactNode {
  const { overlay, part = 'output', patch } = route.useSearch();
  const navigate = route.useNavigate();
  const request = { params: { id: revision.id }, query: { overlay } };
  // The toolbar stays while another overlay is built. No build is kept off screen, where an edit would outdate it.
  const query = useQuery({
    ...apiQuery('GET /revisions/:id/manifests', request),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const manifests = query.isPlaceholderData ? undefined : query.data;
  const overlays = query.data?.overlays ?? [];
  const chosen = overlay ?? query.data?.overlay ?? '.';
  const unsaved = useHasUnsavedEdits(revision.id);
  const showPart = (next: (typeof parts)[number]['value']): unknown =>
    navigate({ search: (old) => ({ ...old, part: next === 'output' ? undefined : next }) });
  // How the package `.` changes what is built is its impact, under Changes.
  const offered = parts.filter(({ value }) => value !== 'changes' || !revision.plain);
  const nextPart = offered[(offered.findIndex(({ value }) => value === part) + 1) % offered.length] ?? parts[0];
  useShortcuts('Manifests', [
    {
      keys: 'v',
      label: 'Output, changes or patches',
      enabled: overlays.length > 0,
      run: () => showPart(nextPart.value),
    },
  ]);

  return (
    <div className={classes.tab}>
      <div className={classes.toolbar}>
        {overlays.length > 0 && (
          <SegmentedControl size="xs" aria-label="Show" data={offered} value={part} onChange={showPart} />
        )}
        {revision.plain && part !== 'patches' && (
          <Select
            size="xs"
            w={460}
            aria-label="Target"
            searchable
            allowDeselect={false}
            limit={200}
            data={overlays.map(({ folder }) => folder)}
            value={chosen}
            onChange={(name) =>
              navigate({ search: (old) => ({ ...old, overlay: name ?? undefined, line: undefined }) })
            }
          />
        )}
        {!revision.plain && overlays.some(({ folder }) => folder !== '.') && part !== 'patches' && (
          <NativeSelect
            size="xs"
            label="Overlay"
            classNames={{ root: classes.overlay }}
            data={choicesOf(overlays)}
            value={chosen}
            onChange={({ target }) => navigate({ search: (old) => ({ ...old, overlay: target.value }) })}
          />
        )}
        {part === 'output' && <OutputActions id={revision.id} manifests={manifests} />}
      </div>
      {unsaved && <Notice banner>This is built from what is saved, without your unsaved edits.</Notice>}
      {part === 'output' && query.data?.gitOps && <GitOpsNotices id={revision.id} gitOps={query.data.gitOps} />}
      {part === 'patches' ? (
        <PatchWorkbench
          revision={revision}
          selected={patch}
          onSelect={(id) => navigate({ search: (old) => ({ ...old, patch: id }), replace: true })}
        />
      ) : (
        <BuildState query={{ ...query, data: manifests }}>
          {(built) =>
            built.failure ? (
              <BuildFailure id={revision.id} failure={built.failure} />
            ) : part === 'changes' ? (
              <BuiltDiff revision={revision} overlay={built.overlay} />
            ) : (
              <Output key={built.overlay} revision={revision} manifests={built} />
            )
          }
        </BuildState>
      )}
    </div>
  );
}

function choicesOf(overlays: Manifests['overlays']): { value: string; label: string }[] {
  return overlays.map(({ folder, required }) => ({
    value: folder,
    label: overlayName(folder) + (required ? '' : ' (a base)'),
  }));
}
