import { Tooltip } from '@mantine/core';
import { IconArrowRight, IconArrowUp } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { Site } from '@veranda/api';
import type { ReactNode } from 'react';
import { SelectBox } from '../../bulk/selection-bar';
import { MovedTagMark, UntaggedMark } from '../../catalog/branch-marks';
import { DeliveryTag } from '../../catalog/delivery-tag';
import { PorchVariantLink } from '../../clusters/porch-variant-link';
import { countOf, revisionLabel, revisionTitle, Tag } from '../../ui';
import { lifecycleWords } from '../../ui/lifecycle';
import { Message } from '../../ui/message';
import { PathTail } from '../../ui/path-tail';
import type { Column } from '../../ui/table/data-table';
import type { Selection } from '../../ui/table/use-selection';
import { stages } from '../stages';
import classes from './sites.module.css';

const INEXACT = 'A function of the pipeline did not run here, so its work cannot be told from edits.';

export function siteColumns(sites: readonly Site[], selection: Selection<Site>): Column<Site>[] {
  const hasProblems = sites.some(({ problem }) => problem !== null);
  return [
    { title: 'Site', width: '22%', cell: (site) => <SiteCell site={site} selection={selection} /> },
    hasProblems
      ? {
          title: 'Problem',
          cell: ({ problem }) => (
            <span className={classes.problem} title={problem ?? undefined}>
              {problem && <Message text={problem} />}
            </span>
          ),
        }
      : { title: 'Labels', cell: labelsCell },
    { title: 'Blueprint', width: sites.some(({ tagMoved }) => tagMoved) ? 290 : 200, cell: blueprintCell },
    {
      title: 'Lifecycle',
      width: sites.some((site) => site.untagged && stageTag(site)) ? 260 : 150,
      cell: lifecycleCell,
    },
    { title: 'Render', width: 100, cell: renderCell },
    { title: 'Conflicts', width: 90, cell: conflictsCell },
    { title: 'Drift', width: sites.some(({ drift }) => drift?.isExact === false) ? 130 : 100, cell: driftCell },
    ...(sites.some(({ deliveries }) => deliveries.length > 0) ? [syncColumn] : []),
  ];
}

const syncColumn: Column<Site> = {
  title: 'Sync',
  width: 116,
  cell: ({ deliveries }) => <DeliveryTag deliveries={deliveries} />,
};

function SiteCell({ site, selection }: { site: Site; selection: Selection<Site> }): ReactNode {
  const revision = site.open ?? site.published;
  const name = `${site.repository}/${site.package}`;
  const words = (
    <>
      <span className={classes.repository}>{site.repository} /</span>{' '}
      <span className={classes.package}>{site.package}</span>
    </>
  );
  return (
    <div className={classes.site}>
      <SelectBox selection={selection} row={site} name={name} />
      {revision ? (
        <Link to="/revisions/$id" params={{ id: revision.id }} title={`The variant ${site.variant}`} data-row-link>
          {words}
        </Link>
      ) : (
        <Link to="/variants/$name" params={{ name: site.variant }} title={`The variant ${site.variant}`} data-row-link>
          {words}
        </Link>
      )}
      <PorchVariantLink site={site} />
    </div>
  );
}

function labelsCell({ labels }: Site): ReactNode {
  // Short keys are the team's own; those with a domain are mostly bookkeeping.
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  const shown = pairs.filter((pair) => !pair.includes('/'));
  return <code title={pairs.join('\n')}>{(shown.length > 0 ? shown : pairs).join(' ')}</code>;
}

function blueprintCell({ blueprint, published, open, isRollingBack, tagMoved, wanted, newer }: Site): ReactNode {
  const from = published?.upstream ?? wanted;
  const to = isRollingBack ? open?.upstream : wanted;
  return (
    <span className={classes.blueprint}>
      <PathTail path={from ? revisionTitle(from) : blueprint.package} />
      {to && to.id !== from?.id && (
        <>
          <IconArrowRight size={13} role="img" aria-label="to" />
          <strong>{revisionLabel(to)}</strong>
        </>
      )}
      {tagMoved && published && <MovedTagMark id={published.id} />}
      {newer && (
        <Tag tone="upstream">
          <IconArrowUp size={12} role="img" aria-label="Available:" />
          {revisionLabel(newer)}
        </Tag>
      )}
    </span>
  );
}

function lifecycleCell(site: Site): ReactNode {
  return (
    <span className={classes.tags}>
      {stageTag(site)}
      {site.untagged && <UntaggedMark {...site.untagged} />}
    </span>
  );
}

function stageTag({ stage, open, published, untagged, isRollingBack, isRemovalProposed }: Site): ReactNode {
  if (isRemovalProposed) return <Tag tone="bad">Removal proposed</Tag>;
  if (stage === 'working') return <Tag>{stages.working.words}…</Tag>;
  if (open) {
    const words = isRollingBack ? `Roll back ${open.lifecycle.toLowerCase()}` : open.lifecycle;
    return <Tag tone={stages[open.lifecycle === 'Draft' ? 'draft' : 'proposed'].tone}>{words}</Tag>;
  }
  if (!published) return 'Not made';
  if (published.lifecycle !== 'Published') return <Tag tone="bad">{lifecycleWords[published.lifecycle]}</Tag>;
  return !untagged && <Tag tone="good">Published {revisionLabel(published)}</Tag>;
}

function renderCell({ render, waived, open, published }: Site): ReactNode {
  const id = (open ?? published)?.id;
  if (render === null || id === undefined) return null;
  if (render === 'clean' && waived === 0) return 'Clean';
  const words = { clean: `${waived} waived`, incomplete: 'Incomplete', failed: 'Fails' }[render];
  return (
    <Link to="/revisions/$id/render" params={{ id }} className={classes.plainLink}>
      <Tag tone={render === 'failed' ? 'bad' : 'warn'}>{words}</Tag>
    </Link>
  );
}

function conflictsCell({ conflicts, open }: Site): ReactNode {
  if (conflicts === 0 || !open) return null;
  return (
    <Link to="/revisions/$id/conflicts" params={{ id: open.id }} className={classes.plainLink}>
      <Tag tone="bad">{conflicts} open</Tag>
    </Link>
  );
}

function driftCell({ drift, published }: Site): ReactNode {
  if (!drift || !published) return null;
  const { count, examples, isExact } = drift;
  if (count === 0) return isExact ? 'None' : <span title={INEXACT}>None found</span>;
  const lines = [...(isExact ? [] : [INEXACT]), ...examples, ...(count > examples.length ? ['…'] : [])];
  return (
    <Tooltip label={lines.join('\n')} className={classes.examples} maw={640}>
      <Link
        to="/revisions/$id/changes"
        params={{ id: published.id }}
        search={{ against: 'upstream' }}
        className={classes.plainLink}
      >
        <Tag tone={isExact ? 'local' : 'neutral'}>
          {!isExact && 'Up to '}
          {countOf(count, 'edit')}
        </Tag>
      </Link>
    </Tooltip>
  );
}
