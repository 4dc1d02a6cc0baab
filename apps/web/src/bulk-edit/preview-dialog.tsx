import { Button, Checkbox, Group, Stack, Text } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import {
  type BodyOf,
  bySite,
  type EditPreview,
  type Edits,
  type Subject,
  selectionsOf,
  selectionsToDraft,
} from '@veranda/api';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { call } from '../api/client';
import { useApiMutation } from '../api/queries';
import { useWrite } from '../api/use-write';
import { ActionButton, countOf, ErrorAlert, suggestWorkspace } from '../ui';
import { InputDialog } from '../ui/input-dialog';
import { NameInput } from '../ui/name-input';
import classes from '../ui/ui.module.css';
import { OutcomeGroups } from './outcome-groups';

type Request = BodyOf<'POST /edits/preview'>;

interface Props {
  readonly title: string;
  readonly subjects: readonly Subject[];
  /** A text says what is still missing. */
  readonly edit: Edits | string;
  readonly workspace?: string;
  readonly splitsAtFirst?: boolean;
  readonly onClose: () => void;
  /** The first step, which asks for the edit or for its subjects. */
  readonly children: ReactNode;
}

/** From an edit to its preview, and from there to the job that makes the drafts. */
export function PreviewDialog(props: Props): ReactNode {
  const { title, subjects, edit, workspace: suggested, splitsAtFirst = false, onClose, children } = props;
  const navigate = useNavigate();
  const asking = useRef<AbortController>(undefined);
  useEffect(() => () => asking.current?.abort(), []);
  const preview = useWrite<EditPreview, Request>({
    mutationFn: (body) => {
      asking.current = new AbortController();
      return call('POST /edits/preview', { body }, asking.current.signal);
    },
  });
  const { data, variables: asked } = preview;
  const [typed, setTyped] = useState<string>();
  const split = bySite(subjects);
  const [isSplit, setSplit] = useState(splitsAtFirst);
  const parts = [...new Set(asked?.packages.flatMap(({ part }) => part ?? []))];
  const taken = data?.taken.flatMap((name) => [
    name,
    ...parts.flatMap((part) => (name.endsWith(`-${part}`) ? name.slice(0, -part.length - 1) : [])),
  ]);
  const workspace = typed ?? suggestWorkspace(suggested ?? purposeOf(data?.title ?? ''), taken);
  const drafts = data && asked ? selectionsToDraft(asked.packages, data.items).length : 0;
  const packages =
    data && asked ? selectionsToDraft(asked.packages, data.items, asked.promote?.leave !== undefined) : [];
  const job = useApiMutation('POST /jobs', async () => {
    if (drafts > 0) await navigate({ to: '/drafts', search: parts.length > 0 ? { q: workspace } : { workspace } });
    onClose();
  });
  const isTaken = taken?.includes(workspace);
  const obstacle = data
    ? (packages.length === 0 && 'No package would change.') || (workspace === '' && 'Name the drafts.')
    : (typeof edit === 'string' && edit) || (subjects.length === 0 && 'Select some first.');
  const isPending = preview.isPending || job.isPending;
  const submit = (): void => {
    if (obstacle || isPending) return;
    if (data && asked) job.mutate({ body: { ...asked, action: 'edit', packages, workspace } });
    else if (typeof edit !== 'string')
      preview.mutate({ ...edit, packages: selectionsOf((isSplit && split) || subjects) });
  };
  const back = (): void => {
    preview.reset();
    job.reset();
  };

  return (
    <InputDialog title={title} size={820} onClose={onClose}>
      {(cancel) => (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            submit();
          }}
        >
          {/* It stays mounted, so that the way back finds it as it was. */}
          <Stack gap="sm" display={data ? 'none' : undefined} inert={preview.isPending}>
            {children}
            {split && (
              <Checkbox
                label="A draft for each environment or cluster"
                description="They can then be approved in stages."
                checked={isSplit}
                onChange={(event) => setSplit(event.currentTarget.checked)}
              />
            )}
          </Stack>
          {data && (
            <Stack gap="sm">
              <Text ref={takeFocus} tabIndex={-1} style={{ outline: 0 }}>
                <strong>{data.title}.</strong> Nothing has been written yet.
              </Text>
              <OutcomeGroups groups={data.items} />
            </Stack>
          )}
          <Stack gap="sm" className={classes.dialogFooter}>
            <ErrorAlert error={preview.error ?? job.error} />
            <Group justify="flex-end" align="flex-end" gap="xs">
              {drafts > 0 && (
                <NameInput
                  label="Name of the drafts"
                  description={isTaken && 'Some packages have a revision of this name, and would get no draft.'}
                  flex={1}
                  mr="xl"
                  value={workspace}
                  onChange={setTyped}
                />
              )}
              <Button variant="default" onClick={data ? back : cancel}>
                {data ? 'Back' : 'Cancel'}
              </Button>
              <ActionButton
                key={String(!data)}
                type="submit"
                loading={isPending}
                disabledReason={!isPending && obstacle}
              >
                {!data
                  ? 'Preview'
                  : drafts < 1 && packages.length > 0
                    ? 'Mark as promoted'
                    : `Create ${countOf(drafts, 'draft')}`}
              </ActionButton>
            </Group>
          </Stack>
        </form>
      )}
    </InputDialog>
  );
}

/** Not on the name or the button, where the Enter that asked for the preview could start the job. */
function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

/** "Set the image example.com/web to example.com/web:1.2" gives "web:1.2". */
function purposeOf(title: string): string {
  return title.replace(/^Set the image .*[ /]/, '').replace(/\b(the|a|of|to|each) /g, '');
}
