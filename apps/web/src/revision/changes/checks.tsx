import { Title } from '@mantine/core';
import { IconAlertCircle, IconCircleCheck, IconCircleX } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { Check, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { useChecks } from '../../catalog/use-checks';
import classes from '../../diffs/review.module.css';
import { PlacedFindings } from '../../findings/placed-findings';
import { QueryState } from '../../ui';
import { Message } from '../../ui/message';
import { ShowMore } from '../../ui/show-more';

const titles: Readonly<Record<string, string>> = {
  render: 'Render',
  build: 'Build',
  targets: 'Targets',
  packages: 'Packages',
  validation: 'Validation',
  policies: 'Policies',
  gitops: 'GitOps tools',
  risks: 'Risks',
  patches: 'Patches',
  conflicts: 'Conflicts',
  merge: 'Merge',
  gates: 'Readiness gates',
  bases: 'Remote bases',
  staleness: 'Up to date',
  purged: 'Purged commits',
  outside: 'Other files',
  paths: 'File names',
  porch: 'Porch',
  approver: 'Approver',
  rollout: 'Rollout',
};

/** Where a failed check is fixed. */
const tabs: Readonly<Record<string, 'files' | 'render' | 'manifests' | 'conflicts'>> = {
  render: 'render',
  build: 'manifests',
  validation: 'render',
  gitops: 'manifests',
  patches: 'conflicts',
  conflicts: 'conflicts',
  paths: 'files',
};

/** A check that passes with something to say has a waiver or a notice, which an approver must not overlook. */
const marks = {
  passed: { icon: IconCircleCheck, tone: 'good', label: 'Passed' },
  excused: { icon: IconAlertCircle, tone: 'warn', label: 'Passed with exceptions' },
  risky: { icon: IconAlertCircle, tone: 'warn', label: 'Passed with risks' },
  failed: { icon: IconCircleX, tone: 'bad', label: 'Failed' },
};

export function Checks({ revision }: { revision: Revision }): ReactNode {
  const checks = useChecks(revision);
  return (
    <section aria-label="Checks">
      <Title order={2}>Checks</Title>
      <QueryState query={checks}>
        {({ items }) => (
          <ul className={classes.checks}>
            {items.map((check) => (
              <CheckItem key={check.name} check={check} id={revision.id} />
            ))}
          </ul>
        )}
      </QueryState>
    </section>
  );
}

function CheckItem({
  check: { name, passed, summary, details, findings },
  id,
}: {
  check: Check;
  id: string;
}): ReactNode {
  // Risks are listed above the diff.
  const isRisky = name === 'risks';
  const isPlaced = name === 'policies' || name === 'packages';
  const {
    icon: Icon,
    tone,
    label,
  } = marks[!passed ? 'failed' : isRisky ? 'risky' : details.length > 0 ? 'excused' : 'passed'];
  const tab = passed ? undefined : tabs[name];
  return (
    <li data-tone={tone}>
      <Icon size={16} role="img" aria-label={label} />
      <div>
        <strong>{titles[name] ?? name}</strong>
        <p>{summary}</p>
        {isPlaced && <PlacedFindings revisionId={id} findings={findings} />}
        <ShowMore items={isRisky || isPlaced ? [] : [...new Set(details)]} first={3}>
          {(shown) =>
            shown.map((detail) => (
              <p key={detail}>
                <Message text={detail} />
              </p>
            ))
          }
        </ShowMore>
        {tab && (
          <Link to={`/revisions/$id/${tab}`} params={{ id }}>
            Open the {tab}
          </Link>
        )}
      </div>
    </li>
  );
}
