import { Link } from '@tanstack/react-router';
import type { Policy, PolicyReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { useLackOf } from '../account/use-session';
import { countOf, Notice, Tag } from '../ui';
import { Message } from '../ui/message';
import classes from './policies.module.css';
import { ViolationList } from './violation-list';

const MOST_NAMED = 4;

export function PolicyCard({ policy, report }: { policy: Policy; report: PolicyReport | undefined }): ReactNode {
  const { name, cluster, rules, bindings, parameters, repositories, problems } = policy;
  const found = report?.items.find((it) => it.policy === name && it.cluster === cluster);
  const denies = bindings.some(({ actions }) => actions.includes('Deny'));
  const more = repositories.length - MOST_NAMED;
  return (
    <section aria-label={name} className={classes.card}>
      <header>
        <h2>
          <ObjectLink name={name} objectKey={policy.key} />
        </h2>
        {bindings.length > 0 && <Tag tone={denies ? 'bad' : 'warn'}>{denies ? 'Blocks' : 'Warns'}</Tag>}
        {cluster && <Tag>From the cluster {cluster}</Tag>}
        <span className={classes.count}>
          {found
            ? countOf(found.total, 'violation')
            : report?.pending === 0 && repositories.length > 0 && 'No violations'}
        </span>
      </header>
      {problems.map((problem) => (
        <Notice key={problem} banner tone="warn">
          <Message text={problem} />
        </Notice>
      ))}
      <dl>
        <dt>Rules</dt>
        <dd>
          {[...rules.entries()].map(([position, { message, expression }]) => (
            <p key={position}>{message ?? <code>{expression}</code>}</p>
          ))}
        </dd>
        <dt>Holds for</dt>
        <dd>
          {repositories.slice(0, MOST_NAMED).join(', ') || 'No repository'}
          {more > 0 && ` and ${more.toLocaleString('en')} more`}
        </dd>
        <ObjectRow title="Bindings" objects={bindings} />
        <ObjectRow title="Parameters" objects={parameters} />
      </dl>
      {found && <ViolationList found={found} first={5} />}
    </section>
  );
}

function ObjectRow({ title, objects }: { title: string; objects: Policy['parameters'] }): ReactNode {
  if (objects.length === 0) return null;
  return (
    <>
      <dt>{title}</dt>
      <dd className={classes.objects}>
        {[...objects.entries()].map(([position, { name, key }]) => (
          <ObjectLink key={position} name={name} objectKey={key} />
        ))}
      </dd>
    </>
  );
}

function ObjectLink({ name, objectKey }: { name: string; objectKey: string | null }): ReactNode {
  const [kind = '', own = ''] = objectKey?.split('/') ?? [];
  if (useLackOf('viewer', 'all repositories') || !objectKey) return <span>{name}</span>;
  return (
    <Link to="/objects/$kind/$name" params={{ kind, name: own }}>
      {name}
    </Link>
  );
}
