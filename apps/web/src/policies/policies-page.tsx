import { Button } from '@mantine/core';
import { IconPlus, IconShieldCheck } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLackOf } from '../account/use-session';
import { apiQuery } from '../api/queries';
import { ActionButton, EmptyState, ErrorAlert, Notice, QueryState, useShortcuts } from '../ui';
import { Page } from '../ui/page';
import classes from './policies.module.css';
import { PolicyCard } from './policy-card';
import { ReportProgress } from './report-progress';
import { usePolicyReport } from './use-policy-report';

export function PoliciesPage(): ReactNode {
  const navigate = useNavigate();
  const policies = useQuery(apiQuery('GET /policies', {}));
  const report = usePolicyReport();
  const denied = useLackOf('admin', 'all repositories');
  const begin = (starter?: string): unknown =>
    navigate({ to: '/objects/new', search: { kind: 'ValidatingAdmissionPolicy', starter } });
  useShortcuts('Policies', [{ keys: 'n', label: 'New policy', enabled: !denied, run: () => begin() }]);
  return (
    <Page
      title="Policies"
      actions={
        <ActionButton leftSection={<IconPlus size={14} />} disabledReason={denied} onClick={() => begin()}>
          New policy
        </ActionButton>
      }
    >
      <QueryState query={policies}>
        {({ items, problems, starters }) => {
          const unused = starters.filter(({ name }) => !items.some((policy) => policy.name === name));
          return (
            <div className={classes.page}>
              {problems.map((problem) => (
                <Notice key={problem} tone="warn">
                  {problem}
                </Notice>
              ))}
              <ErrorAlert error={report.error} />
              {items.length === 0 ? (
                <EmptyState icon={IconShieldCheck} title="No policies">
                  A policy is a ValidatingAdmissionPolicy, as a cluster takes it. It judges what every change would
                  deploy, before anyone can propose it.
                </EmptyState>
              ) : (
                report.data && <ReportProgress report={report.data} />
              )}
              {items.map((policy) => (
                <PolicyCard key={`${policy.cluster} ${policy.name}`} policy={policy} report={report.data} />
              ))}
              {unused.length > 0 && !denied && (
                <section aria-label="Start from" className={classes.starters}>
                  <h2>Start from</h2>
                  <ul>
                    {unused.map(({ name, title, summary }) => (
                      <li key={name}>
                        <h3>{title}</h3>
                        <p>{summary}</p>
                        <Button variant="default" onClick={() => begin(name)}>
                          See what it would flag
                        </Button>
                      </li>
                    ))}
                  </ul>
                </section>
              )}
            </div>
          );
        }}
      </QueryState>
    </Page>
  );
}
