import { Stack } from '@mantine/core';
import { groupBy } from '@veranda/krm';
import type { ComponentProps, ReactNode } from 'react';
import { ShowMore } from '../show-more';
import { FileCard } from './file-card';
import { ResourceChanges } from './resource-changes';

/** Changes by file, resource and field. A Secret's values are masked until asked for. */
export function ChangeList({ changes, Row }: ComponentProps<typeof ResourceChanges>): ReactNode {
  return (
    <Stack gap="sm">
      <ShowMore items={[...groupBy(changes, (change) => change.file)]} first={20}>
        {(files) =>
          files.map(([file, ofFile]) => (
            <FileCard key={file} path={file}>
              <ResourceChanges changes={ofFile} Row={Row} />
            </FileCard>
          ))
        }
      </ShowMore>
    </Stack>
  );
}
