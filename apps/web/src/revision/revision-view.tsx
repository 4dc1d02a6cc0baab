import { Link, Outlet } from '@tanstack/react-router';
import type { AnswerOf, Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import type { RevisionState } from '../catalog/actions';
import { BranchNotice } from '../catalog/branch-marks';
import { OpenRevision } from '../catalog/lazy-tab';
import { LinkToPackage } from '../catalog/links';
import { RepositoryNotice } from '../catalog/repository-notice';
import { StatusTags } from '../catalog/status-tags';
import { Upstream } from '../catalog/upstream';
import { useChecks } from '../catalog/use-checks';
import { useHistory } from '../catalog/use-history';
import { packageLabel, revisionLabel, TimeAgo } from '../ui';
import { Facts, Page } from '../ui/page';
import { useHasUnsavedEdits } from '../unsaved/use-has-unsaved-edits';
import { ActionBar } from './actions/action-bar';
import { ActionDialog } from './actions/action-dialog';
import { Banners } from './banners';
import { PullRequestLink } from './pull-request-notice';
import classes from './revision.module.css';
import { RevisionTabs } from './revision-tabs';

export function RevisionView({ revision }: { revision: AnswerOf<'GET /revisions/:id'> }): ReactNode {
  const [seenVersion, markSeen] = useState(revision.version);
  const { data } = useChecks(revision);
  const checked = data?.version === revision.version && revision.lifecycle !== 'Published' ? data : undefined;
  const { actions, refusals } = checked ?? revision;
  const state: RevisionState = {
    revision,
    seenVersion,
    actions,
    refusals,
    denials: revision.refusals,
    checks: checked?.items,
    hasUnsavedEdits: useHasUnsavedEdits(revision.id),
  };
  const trail = revision.plain ? (
    <Link to="/repositories/$repository/targets" params={revision}>
      {revision.repository}
    </Link>
  ) : (
    <>
      <Link to="/packages" search={{ repository: revision.repository }}>
        {revision.repository}
      </Link>
      <LinkToPackage of={revision}>{packageLabel(revision)}</LinkToPackage>
    </>
  );
  return (
    <Page
      title={revisionLabel(revision)}
      within={packageLabel(revision)}
      trail={trail}
      beside={<StatusTags revision={revision} />}
      actions={<ActionBar state={state} denied={revision.refusals} />}
      below={
        <div className={classes.tabLine}>
          <RevisionTabs revision={revision} />
          <RevisionFacts revision={revision} />
        </div>
      }
    >
      <RepositoryNotice name={revision.repository} />
      <BranchNotice revision={revision} />
      <Banners state={state} onSeen={markSeen} />
      <div className={classes.tab}>
        <OpenRevision value={revision}>
          <Outlet />
        </OpenRevision>
      </div>
      <ActionDialog state={state} onSeen={markSeen} />
    </Page>
  );
}

function RevisionFacts({ revision }: { revision: Revision }): ReactNode {
  const { upstream, lifecycle, onBranch } = revision;
  // The last write to a proposal may be a condition that CI set.
  const proposal = useHistory(revision.id).data?.items.find(({ action }) => action === 'proposed');
  const { actor: updatedBy, at: updatedAt } =
    lifecycle === 'Proposed' && proposal ? proposal : { actor: revision.updatedBy, at: revision.updatedAt };
  const verb =
    onBranch || lifecycle === 'Draft' || revision.pullRequest?.foreign
      ? 'Changed'
      : lifecycle === 'Proposed'
        ? 'Proposed'
        : 'Published';
  return (
    <Facts>
      {upstream && (
        <span className={classes.upstream}>
          Upstream <Upstream revision={revision} />
        </span>
      )}
      {revision.pullRequest && <PullRequestLink pullRequest={revision.pullRequest} />}
      <span title={updatedBy.email}>
        {verb} by {updatedBy.name}, <TimeAgo at={updatedAt} />
      </span>
    </Facts>
  );
}
