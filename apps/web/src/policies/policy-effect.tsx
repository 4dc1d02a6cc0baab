import { useQuery } from '@tanstack/react-query';
import type { Policy, PolicyReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { countOf, Notice, QueryState } from '../ui';
import classes from './policies.module.css';
import { ReportProgress } from './report-progress';
import { usePolicyReport } from './use-policy-report';
import { ViolationList } from './violation-list';

/** What the policies would flag if these objects were applied. */
export function PolicyPreview({ yaml }: { yaml: string }): ReactNode {
  return (
    <QueryState query={usePolicyReport(yaml)}>
      {(report) => <Effect title="It would flag" report={report} />}
    </QueryState>
  );
}

/** What the policy flags today to which an object belongs. */
export function PolicyStanding({ objectKey }: { objectKey: string }): ReactNode {
  const [own] = usePoliciesOf([objectKey]);
  const narrowed = (report: PolicyReport): PolicyReport => ({
    ...report,
    repositories: own?.repositories.length ?? report.repositories,
    items: report.items.filter(({ policy, cluster }) => policy === own?.name && cluster === null),
  });
  const query = usePolicyReport();
  return (
    own && <QueryState query={query}>{(report) => <Effect title="It flags" report={narrowed(report)} />}</QueryState>
  );
}

/** Those of which one of these objects is the definition, a binding or a parameter. */
export function usePoliciesOf(keys: readonly string[]): Policy[] {
  const { items = [] } = useQuery(apiQuery('GET /policies', {})).data ?? {};
  return items.filter((policy) =>
    [policy, ...policy.bindings, ...policy.parameters].some(({ key }) => key && keys.includes(key)),
  );
}

function Effect({ title, report }: { title: string; report: PolicyReport }): ReactNode {
  if (report.repositories === 0)
    return (
      <Notice tone="warn" title="It judges no repository.">
        A policy needs a binding. It holds for deployment repositories, or for those named in the annotation{' '}
        <code>veranda.dev/repositories</code>.
      </Notice>
    );
  const total = report.items.reduce((sum, item) => sum + item.total, 0);
  return (
    <section aria-label="Violations" className={classes.effect}>
      <h2>
        {title} {total > 0 ? countOf(total, 'violation') : 'nothing'}
        {report.pending > 0 && ' so far'}
      </h2>
      <ReportProgress report={report} />
      {report.items.map((found) => (
        <div key={found.policy}>
          {report.items.length > 1 && <h3>{found.policy}</h3>}
          <ViolationList found={found} first={20} />
        </div>
      ))}
    </section>
  );
}
