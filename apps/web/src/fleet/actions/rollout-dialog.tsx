import { Checkbox, Group, NativeSelect, NumberInput, Radio, Stack, Text } from '@mantine/core';
import { useQueries } from '@tanstack/react-query';
import type { Revision, Site } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery, useApiMutation } from '../../api/queries';
import { siteNames } from '../../bulk/site-names';
import { useRefusals } from '../../catalog/use-refusals';
import { countOf, ErrorAlert, Notice, revisionTitle } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';

interface Props {
  readonly sites: readonly Site[];
  /** The id of the revision to offer first. */
  readonly to: string;
  readonly onClose: () => void;
}

const NAMED = 8;

export function RolloutDialog({ sites, to, onClose }: Props): ReactNode {
  const { versions, error } = useBlueprintVersions(sites);
  const [id, setId] = useState(to);
  const [isTrial, setIsTrial] = useState(false);
  const [trialSize, setTrialSize] = useState<number | string>(3);
  const [movesAhead, setMovesAhead] = useState(false);
  const start = useApiMutation('POST /jobs', onClose);

  const target = versions.find((version) => version.id === id) ?? versions[0];
  const denial = useRefusals(target?.id)?.clone;
  const lacking = target ? sites.filter((site) => follows(site, target) && site.wanted?.id !== target.id) : [];
  // A site that follows the branch has all that the latest tag has, and often more.
  const ahead = target?.latestRelease ? lacking.filter(({ wanted, newer }) => wanted && !newer) : [];
  const due = movesAhead ? lacking : lacking.filter((site) => !ahead.includes(site));
  const moving = isTrial ? due.slice(0, Number(trialSize)) : due;
  const waiting = moving.filter(({ open, conflicts }) => open?.lifecycle === 'Proposed' || conflicts > 0).length;
  const names = siteNames(moving, target?.package);
  const lack =
    due.length === 0
      ? `These sites already ask for that revision${ahead.length > 0 ? ', or a later one' : ''}.`
      : 'Choose at least one site.';
  return (
    <FormDialog
      title="Roll out"
      submitLabel={`Roll out to ${countOf(moving.length, 'site')}`}
      disabledReason={target ? (denial ?? (moving.length === 0 && lack)) : 'No revision of the blueprint is known yet.'}
      mutation={start}
      onSubmit={() =>
        start.mutate({ body: { action: 'rollout', to: target?.id ?? id, variants: moving.map((it) => it.variant) } })
      }
      onClose={onClose}
    >
      <Text>Each site gets a draft that keeps its own edits. Nothing is deployed until you approve it.</Text>
      <NativeSelect
        label="Blueprint revision"
        data-autofocus
        data={versions.map((it) => ({
          value: it.id,
          label: `${revisionTitle(it)}${it.latestRelease ? ' (latest)' : ''}`,
        }))}
        value={target?.id}
        onChange={(event) => setId(event.currentTarget.value)}
      />
      <ErrorAlert error={error} />
      <Radio.Group label="Sites" value={String(isTrial)} onChange={(value) => setIsTrial(value === 'true')}>
        <Stack gap={6} mt={6}>
          <Radio size="xs" value="false" label={`Every site that lacks it (${due.length.toLocaleString('en')})`} />
          <Group gap="xs">
            <Radio size="xs" value="true" label="A few first" />
            <NumberInput
              size="xs"
              w={72}
              aria-label="How many sites first"
              min={1}
              max={Math.max(1, due.length)}
              allowDecimal={false}
              allowNegative={false}
              value={trialSize}
              onChange={(size) => {
                setTrialSize(size);
                setIsTrial(true);
              }}
            />
          </Group>
        </Stack>
      </Radio.Group>
      {ahead.length > 0 && (
        <Checkbox
          size="xs"
          label={`Also move back ${countOf(ahead.length, 'site that follows', 'sites that follow')} the branch or a later tag`}
          checked={movesAhead}
          onChange={({ currentTarget }) => setMovesAhead(currentTarget.checked)}
        />
      )}
      <Text c="dimmed" size="xs">
        {names.slice(0, NAMED).join(', ')}
        {names.length > NAMED && ` and ${(names.length - NAMED).toLocaleString('en')} more`}
      </Text>
      {waiting > 0 && (
        <Notice tone="warn">
          Of these, {countOf(waiting, 'site has', 'sites have')} a proposal or open conflicts, which the upgrade waits
          for.
        </Notice>
      )}
    </FormDialog>
  );
}

function follows({ blueprint }: Site, revision: Revision): boolean {
  return blueprint.repository === revision.repository && blueprint.package === revision.package;
}

function useBlueprintVersions(sites: readonly Site[]): { versions: Revision[]; error: Error | null | undefined } {
  const blueprints = new Map(sites.map(({ blueprint }) => [`${blueprint.repository}/${blueprint.package}`, blueprint]));
  const lists = useQueries({
    queries: [...blueprints.values()].map((blueprint) =>
      apiQuery('GET /revisions', { query: { ...blueprint, lifecycle: 'Published', limit: 1000 } }),
    ),
  });
  return {
    versions: lists.flatMap(
      ({ data }) => data?.items.filter(({ onBranch, latestRelease }) => !onBranch || latestRelease) ?? [],
    ),
    error: lists.find(({ error }) => error)?.error,
  };
}
