import { Anchor } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { Revision, Risk } from '@veranda/api';
import type { ReactNode } from 'react';
import { isUnpublished } from '../catalog/actions';
import { FileLink } from '../catalog/file-link';
import { useChecks } from '../catalog/use-checks';
import { countOf } from '../ui';
import { ShowMore } from '../ui/show-more';
import classes from './risks.module.css';

const MOST_TARGETS = 3;

/** What reads like an ordinary change and is not. It stands above the diff. */
export function RiskReview({ revision }: { revision: Revision }): ReactNode {
  const { data } = useChecks(revision);
  const risks = data?.version === revision.version && isUnpublished(revision) ? data.risks : [];
  if (risks.length === 0) return null;
  return (
    <section aria-label="Risks" className={classes.review} data-tone="warn">
      <h2>
        <IconAlertTriangle size={16} aria-hidden />
        {countOf(risks.length, 'risk')}
      </h2>
      <ShowMore items={risks} first={20}>
        {(shown) => (
          <ul>
            {shown.map((risk) => (
              <li key={risk.id}>
                <strong className={classes.text}>{risk.message}</strong>
                <span className={classes.text}>{risk.effect}</span>
                <span className={classes.place}>
                  <Source id={revision.id} risk={risk} />
                  <span title={risk.targets.slice(0, 100).join('\n')}>In {targetsOf(risk)}</span>
                </span>
              </li>
            ))}
          </ul>
        )}
      </ShowMore>
    </section>
  );
}

function targetsOf({ targets }: Risk): string {
  const more = targets.length - MOST_TARGETS;
  return targets.slice(0, MOST_TARGETS).join(', ') + (more > 0 ? ` and ${countOf(more, 'other target')}` : '');
}

function Source({ id, risk: { code, file, line } }: { id: string; risk: Risk }): ReactNode {
  const place = <code>{`${file}:${line}`}</code>;
  // The revision has no file outside its folder, and the lines of what it removes are only in its diff.
  if (file.startsWith('/')) return place;
  if (code !== 'removal') return <FileLink revisionId={id} file={file} line={line} />;
  const diff = { to: '/revisions/$id/changes', params: { id }, search: { show: 'source' } } as const;
  return <Anchor renderRoot={(props) => <Link {...props} {...diff} />}>Was at {place}</Anchor>;
}
