import { Button, Text } from '@mantine/core';
import { IconEqual } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { type View, ViewControl } from '../../diffs/diff-toolbar';
import classes from '../../diffs/review.module.css';
import { ImpactGroups } from '../../impact/impact-groups';
import { useImpact } from '../../impact/use-impact';
import { countOf, EmptyState } from '../../ui';
import { BuildState } from '../manifests/build-state';

interface Props {
  readonly revision: Revision;
  readonly view: View;
  /** At the start of the bar. */
  readonly children: ReactNode;
}

/** What a revision of the package `.` does to the targets that it reaches. */
export function ImpactReview({ revision, view, children }: Props): ReactNode {
  const impact = useImpact(revision);
  const { targets = [], groups = [] } = impact.data ?? {};
  const source = (
    <Button variant="default" renderRoot={(props) => <Link {...props} to="." search={{ show: 'source' }} />}>
      Show the source
    </Button>
  );
  return (
    <>
      <div className={classes.toolbar}>
        {children}
        <Text c="dimmed" flex={1} truncate>
          {groups.length > 0 && `${countOf(targets.length, 'target')} in ${countOf(groups.length, 'group')}`}
        </Text>
        <ViewControl />
      </div>
      <BuildState query={impact}>
        {() =>
          groups.length > 0 ? (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else to focus
            <section aria-label="Impact" tabIndex={0} className={classes.impact}>
              <ImpactGroups revision={revision} groups={groups} view={view} />
            </section>
          ) : (
            <EmptyState icon={IconEqual} title="No target changes" action={source}>
              Every target builds to what it did before.
            </EmptyState>
          )
        }
      </BuildState>
    </>
  );
}
