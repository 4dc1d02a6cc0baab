import { SegmentedControl } from '@mantine/core';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import type { ChangeGroup, GroupMember, Lifecycle } from '@veranda/api';
import { type ReactNode, useMemo } from 'react';
import { useDiff } from '../../catalog/use-diff';
import { changedFiles } from '../../diffs/changed-files';
import { FileDiffs } from '../../diffs/file-diffs';
import { ChangeList, EmptyState, Notice, QueryState, useShortcuts } from '../../ui';
import { Message } from '../../ui/message';
import { packagePlace } from '../../ui/names';
import { ShowMore } from '../../ui/show-more';
import classes from '../bulk.module.css';
import { SiteLinks } from '../site-names';
import { StepButton } from '../step-button';
import { useSubjects } from '../subjects';
import { SampleImpact } from './sample-impact';

const views = [
  { value: 'fields', label: 'Fields' },
  { value: 'split', label: 'Text' },
];

export function withLifecycle({ sites }: ChangeGroup, lifecycle: Lifecycle): GroupMember[] {
  return sites.filter(({ revision }) => revision.lifecycle === lifecycle);
}

/** One site's diff, standing for all that make the same change. */
export function GroupReview({ group, usual }: { group: ChangeGroup; usual: ChangeGroup | undefined }): ReactNode {
  const { sample, sites, renders, notices } = group;
  const { view = 'fields' } = useSearch({ strict: false });
  const navigate = useNavigate();
  const subjects = useSubjects();
  const show = (next: string): unknown =>
    navigate({ to: '.', search: (old) => ({ ...old, view: next === 'fields' ? undefined : 'split' }), replace: true });
  useShortcuts('Changes', [
    { keys: 't', label: 'Text or fields', run: () => show(view === 'fields' ? 'split' : 'fields') },
  ]);
  const diff = useDiff(sample.id);
  const files = useMemo(() => (diff.data ? changedFiles(diff.data) : []), [diff.data]);

  const proposals = withLifecycle(group, 'Proposed');
  const preface = (
    <>
      {sample.plain && <SampleImpact group={group} />}
      {usual && <Departures group={group} usual={usual} />}
    </>
  );
  const isUnseen = diff.data?.version !== sample.version && 'The changes are still loading.';
  return (
    <div className={classes.detail}>
      <div className={classes.bar}>
        <div className={classes.grow}>
          <h2>
            {sites.length > 1 ? `The same ${subjects.at(sites.length)}, as in ` : 'Only in '}
            {packagePlace(sample)}
          </h2>
          <SiteLinks sites={sites} blueprint={sample.upstream?.current?.package} />
        </div>
        <SegmentedControl
          size="xs"
          flex="none"
          aria-label="Show changes as"
          data={views}
          value={view}
          onChange={show}
        />
        <StepButton step="propose" members={withLifecycle(group, 'Draft')} />
        <StepButton step="reject" members={proposals} />
        <StepButton step="approve" members={proposals} disabledReason={proposals.length > 0 && isUnseen} isPrimary />
      </div>
      {!renders && (
        <Notice banner tone="bad" title="This does not render cleanly.">
          <Link to="/revisions/$id/render" params={{ id: sample.id }}>
            See why
          </Link>
        </Notice>
      )}
      {notices.length > 0 && (
        <Notice banner tone="warn" title="Worth a look in the merge.">
          <ShowMore items={notices} first={2}>
            {(shown) =>
              shown.map((notice) => (
                <div key={notice}>
                  <Message text={notice} />
                </div>
              ))
            }
          </ShowMore>
        </Notice>
      )}
      <QueryState query={diff}>
        {() =>
          files.length > 0 ? (
            <FileDiffs id={sample.id} files={files} view={view}>
              {preface}
            </FileDiffs>
          ) : (
            <div className={classes.scroller}>
              {preface}
              <EmptyState title="No changes" />
            </div>
          )
        }
      </QueryState>
    </div>
  );
}

function Departures({ group: { extra, missing }, usual }: { group: ChangeGroup; usual: ChangeGroup }): ReactNode {
  const { count } = useSubjects();
  if (extra.length + missing.length === 0) return null;
  const others = `the largest group (${count(usual.sites.length)})`;
  return (
    <>
      <section className={classes.departures} aria-label="How this group differs">
        {extra.length > 0 && (
          <>
            <h3>Changes here, but not in {others}</h3>
            <ChangeList changes={extra} />
          </>
        )}
        {missing.length > 0 && (
          <>
            <h3>Changes in {others}, but not here</h3>
            <ChangeList changes={missing} />
          </>
        )}
      </section>
      <h3 className={classes.whole}>All changes here</h3>
    </>
  );
}
