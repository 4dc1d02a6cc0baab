import { Button, Group, Stack } from '@mantine/core';
import { useIsFetching, useQuery, useQueryClient } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { Manifests } from '@veranda/api';
import { type ReactNode, use } from 'react';
import { apiQuery } from '../../api/queries';
import { FileLink } from '../../catalog/file-link';
import { OpenRevision } from '../../catalog/lazy-tab';
import { useDenied } from '../../catalog/use-repositories';
import { WaiveButton } from '../../findings/waive-button';
import { WaiverNotice } from '../../findings/waiver-notice';
import { Notice } from '../../ui';
import { Message } from '../../ui/message';
import classes from './manifests.module.css';

/** A place in a remote base has `//` in it, and cannot be opened. */
const OWN_PLACE = /^((?:[^/:\n]+\/)*[^/:\n]+):(\d+)(?::\d+)?: /;

export function BuildFailure({ id, failure }: { id: string; failure: NonNullable<Manifests['failure']> }): ReactNode {
  const { code, message, waiverName, waiver } = failure;
  const params = { id };
  const queryClient = useQueryClient();
  const isBuilding = useIsFetching({ queryKey: ['GET /revisions/:id/manifests'] }) > 0;

  const mayRepair = !useDenied(use(OpenRevision)?.repository).save;

  const patches = useQuery({ ...apiQuery('GET /revisions/:id/patches', { params }), enabled: code === 'build-failed' });
  const conflicts =
    code === 'build-failed' ? (patches.data?.items.filter(({ open, waiverName }) => open && !waiverName) ?? []) : [];
  const [place = '', file, line] = OWN_PLACE.exec(message) ?? [];
  const title = waiverName ? 'It cannot be built here.' : 'The build fails.';
  return (
    <Stack className={classes.failure} gap="sm">
      <Notice tone={waiverName ? 'warn' : 'bad'} title={title}>
        <p>
          <Message text={message.slice(place.length)} />
        </p>
        {file && <FileLink revisionId={id} file={file} line={Number(line)} />}
      </Notice>
      {conflicts.map(({ id: patch, summary, place }) => (
        <Notice
          key={patch}
          tone="warn"
          title={`${place.file}:${place.line}`}
          action={
            <Button
              renderRoot={(props) => (
                <Link {...props} to="/revisions/$id/manifests" params={params} search={{ part: 'patches', patch }} />
              )}
            >
              {mayRepair ? 'Repair' : 'Show'}
            </Button>
          }
        >
          <Message text={summary} />
        </Notice>
      ))}
      {waiver && <WaiverNotice waiver={waiver} />}
      <Group gap="xs">
        <Button variant="default" loading={isBuilding} onClick={() => queryClient.invalidateQueries()}>
          Build again
        </Button>
        {waiverName && !waiver && (
          <WaiveButton
            revisionId={id}
            name={waiverName}
            label="Waive the build"
            title="Waive the build"
            everywhere="Every package that cannot be built here"
          >
            It can then be proposed although nobody has seen its manifests.
          </WaiveButton>
        )}
      </Group>
    </Stack>
  );
}
