import { Stack } from '@mantine/core';
import type { Change } from '@veranda/api';
import { groupBy } from '@veranda/krm';
import type { ReactNode } from 'react';
import { ShowMore } from '../show-more';
import { FileCard } from './file-card';
import { ResourceChanges } from './resource-changes';

/** Changes by file, resource and field. A Secret's values are masked until asked for. */
export function ChangeList({ changes }: { changes: readonly Change[] }): ReactNode {
  return (
    <Stack gap="sm">
      <ShowMore items={[...groupBy(changes, (change) => change.file)]} first={20}>
        {(files) =>
          files.map(([file, ofFile]) => (
            <FileCard key={file} path={file}>
              <ResourceChanges changes={ofFile} />
            </FileCard>
          ))
        }
      </ShowMore>
    </Stack>
  );
}
