import { Tooltip } from '@mantine/core';
import { IconArrowRight, IconArrowUp } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { Site } from '@veranda/api';
import type { ReactNode } from 'react';
import { SelectBox } from '../../bulk/selection-bar';
import { MovedTagMark, UntaggedMark } from '../../catalog/branch-marks';
import { DeliveryTag } from '../../catalog/delivery-tag';
import { LinkToPackage } from '../../catalog/links';
import { PorchVariantLink } from '../../clusters/porch-variant-link';
import { countOf, revisionLabel, revisionTitle, Tag } from '../../ui';
import { lifecycleWords } from '../../ui/lifecycle';
import { Message } from '../../ui/message';
import type { Column } from '../../ui/table/data-table';
import type { Selection } from '../../ui/table/use-selection';
import ui from '../../ui/ui.module.css';
import { stages } from '../stages';
import classes from './sites.module.css';

const CHARACTER_WIDTH = 7;
const INEXACT = 'A function of the pipeline did not run here, so its work cannot be told from edits.';

/** Only rows on screen are drawn, so a column is sized for the longest text of all, within reason. What is longer wraps. */
function widthFor(texts: readonly string[], beside: number, most: number): number {
  const longest = texts.reduce((length, text) => Math.max(length, text.length), 0);
  return Math.min(Math.ceil(longest * CHARACTER_WIDTH) + beside, most);
}

/** A column that would be empty gives its room to the others. */
export function siteColumns(sites: readonly Site[], selection: Selection<Site>): Column<Site>[] {
  const has = (fills: (site: Site) => unknown): boolean => sites.some(fills);
  const names = sites.map((site) => `${site.repository} / ${site.package}`);
  const columns: (Column<Site> | false)[] = [
    {
      title: 'Site',
      width: widthFor(names, has(({ cluster }) => cluster) ? 110 : 56, 320),
      cell: (site) => <SiteCell site={site} selection={selection} />,
    },
    { title: 'Labels', cell: labelsCell },
    { title: 'Blueprint', width: widthFor(sites.map(blueprintWords), 24, 340), cell: blueprintCell },
    { title: 'Lifecycle', width: has((site) => site.untagged && stageTag(site)) ? 260 : 150, cell: lifecycleCell },
    has(({ drafts }) => drafts.length) && {
      title: 'Other drafts',
      width: widthFor(
        sites.map(({ drafts }) => drafts[0]?.workspace.padEnd(10) ?? ''),
        40,
        180,
      ),
      cell: draftsCell,
    },
    {
      title: 'Render',
      width: has(({ render, waived }) => render === 'incomplete' || waived) ? 104 : 72,
      cell: renderCell,
    },
    has(({ conflicts }) => conflicts) && { title: 'Conflicts', width: 84, cell: conflictsCell },
    { title: 'Drift', width: has(({ drift }) => drift?.isExact === false) ? 130 : 90, cell: driftCell },
    has(({ deliveries }) => deliveries.length) && syncColumn,
  ];
  return columns.filter((column) => column !== false);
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

/** Short keys are the team's own; those with a domain are mostly bookkeeping. */
function labelsOf({ labels }: Site, withAll = false): string[] {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  const own = pairs.filter((pair) => !pair.includes('/'));
  return withAll || own.length === 0 ? pairs : own;
}

function labelsCell(site: Site): ReactNode {
  return (
    <code className={ui.wrapped} title={labelsOf(site, true).join('\n')}>
      {labelsOf(site).join(' ')}
    </code>
  );
}

/** Under the row, where a sentence has room. */
export function siteNote({ problem }: Site): ReactNode {
  return (
    problem && (
      <span className={`${ui.wrapped} ${classes.problem}`} title={problem}>
        <Message text={problem} />
      </span>
    )
  );
}

function draftsCell(site: Site): ReactNode {
  const [first, ...others] = site.drafts;
  if (!first) return null;
  if (others.length > 0) {
    return (
      <LinkToPackage of={site} className={classes.draft} title={site.drafts.map(revisionLabel).join('\n')}>
        {countOf(site.drafts.length, 'draft')}
      </LinkToPackage>
    );
  }
  return (
    <Link to="/revisions/$id/changes" params={{ id: first.id }} className={classes.draft} title={first.lifecycle}>
      {first.workspace}
    </Link>
  );
}

/** The blueprint's revision that a site holds, and the one that it is on its way to. */
function moveOf({ blueprint, published, open, isRollingBack, wanted }: Site): { from: string; to?: string } {
  const from = published?.upstream ?? wanted;
  const to = isRollingBack ? open?.upstream : wanted;
  return {
    from: from ? revisionTitle(from) : blueprint.package,
    to: to && to.id !== from?.id ? revisionLabel(to) : undefined,
  };
}

/** About as long as its cell. */
function blueprintWords(site: Site): string {
  const { from, to } = moveOf(site);
  const marks = [
    to && `to ${to}`,
    site.tagMoved && '[ Tag moved ]',
    site.newer && `[ up ${revisionLabel(site.newer)} ]`,
  ];
  return [from, ...marks].filter(Boolean).join(' ').padEnd('Blueprint'.length);
}

function blueprintCell(site: Site): ReactNode {
  const { published, tagMoved, newer } = site;
  const { from, to } = moveOf(site);
  return (
    <span className={classes.blueprint}>
      <span>{from}</span>
      {to && (
        <>
          <IconArrowRight size={13} role="img" aria-label="to" />
          <strong>{to}</strong>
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
