import type { ChangeGroup } from '@veranda/api';
import type { ReactNode } from 'react';
import { ImpactGroups } from '../../impact/impact-groups';
import { useImpact } from '../../impact/use-impact';
import { QueryState } from '../../ui';
import classes from '../bulk.module.css';

/** A change to the package `.` is judged by what it does to the targets that it reaches, which a group has in common. */
export function SampleImpact({ group: { sample } }: { group: ChangeGroup }): ReactNode {
  return (
    <QueryState query={useImpact(sample)}>
      {({ groups }) => (
        <>
          <h3 className={classes.whole}>
            {groups.length > 0 ? 'Impact' : 'No target changes'} in {sample.repository}
          </h3>
          <ImpactGroups revision={sample} groups={groups} />
        </>
      )}
    </QueryState>
  );
}
