import { Button, Checkbox, Group, NativeSelect, Stack, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Revision, Strategy, UpstreamVersion } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../../api/queries';
import { useRefusals } from '../../catalog/use-refusals';
import { useSiblings } from '../../catalog/use-siblings';
import { ActionButton, countOf, ErrorAlert, QueryState, revisionLabel, suggestWorkspace } from '../../ui';
import { useHasUnsavedEdits } from '../../unsaved/use-has-unsaved-edits';
import { VariantUpgradeNotice } from '../../variants/variant-notices';
import { strategies } from './strategies';
import classes from './upgrade.module.css';
import { UpgradePreview } from './upgrade-preview';
import { targetOf, useUpgrade } from './use-upgrade';
import { firstChoice, VersionNotice, versionLabel } from './version-choice';

interface Props {
  readonly revision: Revision;
  /** At least one. */
  readonly versions: readonly UpstreamVersion[];
  readonly onClose: () => void;
}

export function UpgradeForm({ revision, versions, onClose }: Props): ReactNode {
  const inPlace = revision.lifecycle === 'Draft';
  const [chosen, choose] = useState(() => firstChoice(versions).ref);
  const version = versions.find(({ ref }) => ref === chosen) ?? firstChoice(versions);
  const [strategy, setStrategy] = useState<Strategy>(revision.upstream?.strategy ?? 'resource-merge');
  const [typedWorkspace, setWorkspace] = useState<string>();
  const target = targetOf(version, strategy);
  const preview = useQuery(apiQuery('GET /revisions/:id/upgrade', { params: { id: revision.id }, query: target }));
  const siblings = useSiblings(revision);
  const upgrade = useUpgrade(revision);
  const unsaved = useHasUnsavedEdits(revision.id);

  // Consent is to one list of losses, and lapses when the list changes.
  const [accepted, setAccepted] = useState<unknown>();
  const discarded = preview.data?.discarded ?? [];
  const purpose = `upgrade to ${version.revision ? revisionLabel(version.revision) : version.ref.split('/').at(-1)}`;
  const workspace =
    typedWorkspace ??
    suggestWorkspace(
      purpose,
      siblings?.map((item) => item.workspace),
    );
  const denied = useRefusals(revision.id)?.upgrade;
  const blocker =
    denied ||
    (inPlace && unsaved && 'Save your edits first') ||
    (!preview.data && (preview.error?.message ?? 'Wait for the preview')) ||
    preview.data?.refusal ||
    (discarded.length > 0 && accepted !== discarded && 'Confirm that the local edits may be discarded') ||
    (workspace.trim() === '' && 'Name the draft');

  return (
    <Stack gap="sm">
      <VariantUpgradeNotice revision={revision} />
      <div className={classes.choices}>
        <NativeSelect
          autoFocus
          data-autofocus
          label="Upstream version"
          value={version.ref}
          data={versions.map((it) => ({ value: it.ref, label: versionLabel(it) }))}
          onChange={({ currentTarget }) => choose(currentTarget.value)}
        />
        <NativeSelect
          label="Strategy"
          value={strategy}
          data={Object.entries(strategies).map(([value, { name }]) => ({ value, label: `${name} (${value})` }))}
          onChange={({ currentTarget }) => setStrategy(currentTarget.value as Strategy)}
        />
        {!inPlace && (
          <TextInput
            label="Draft name"
            value={workspace}
            onChange={({ currentTarget }) => setWorkspace(currentTarget.value)}
          />
        )}
      </div>
      <VersionNotice versions={versions} chosen={version} onChoose={choose} />
      <Text c="dimmed">{strategies[strategy].description}</Text>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section className={classes.preview} aria-label="Preview" tabIndex={0}>
        <QueryState query={preview}>{(data) => <UpgradePreview preview={data} />}</QueryState>
      </section>
      <ErrorAlert error={upgrade.error} />
      <Group justify="end" gap="xs">
        {discarded.length > 0 && !preview.data?.refusal && (
          <Checkbox
            mr="auto"
            color="red"
            label={`Discard ${countOf(discarded.length, 'local edit')}`}
            checked={accepted === discarded}
            onChange={({ currentTarget }) => setAccepted(currentTarget.checked ? discarded : undefined)}
          />
        )}
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <ActionButton
          loading={upgrade.isPending}
          disabledReason={blocker}
          onClick={() => upgrade.mutate({ target, workspace: workspace.trim() })}
        >
          {inPlace ? 'Upgrade this draft' : 'Create upgrade draft'}
        </ActionButton>
      </Group>
    </Stack>
  );
}
