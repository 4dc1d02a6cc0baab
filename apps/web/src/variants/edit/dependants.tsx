import { Button } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ControlObject, ObjectRole } from '@veranda/api';
import type { ReactNode } from 'react';
import { usePages } from '../../api/use-pages';
import { countOf, EmptyState, QueryState } from '../../ui';
import { Message } from '../../ui/message';
import { addressOf, TargetLink } from '../links';
import classes from '../plan/plan.module.css';
import { ReadinessTag } from '../readiness';

const NONE: Partial<Record<ObjectRole, string>> = {
  variant: 'Fix the object, and its package follows.',
  set: 'Nothing matches its targets yet.',
  source: 'No variant names this source among its injectors.',
  repository: 'No variant keeps a package in this repository.',
};

/** How the variants stand that an object yields, is injected into, or holds the packages of. */
export function Dependants({ object }: { object: ControlObject }): ReactNode {
  const query = usePages('GET /variants', { of: object.key });
  return (
    <QueryState query={query}>
      {({ pages }) => {
        const variants = pages.flatMap(({ items }) => items);
        if (variants.length === 0) return <EmptyState title="No variants">{NONE[object.role]}</EmptyState>;
        return (
          <section aria-label="Variants" className={classes.group}>
            <h2>
              {countOf(object.variants, 'variant')} <small>{object.ready.toLocaleString('en')} ready</small>
            </h2>
            <ul>
              {variants.map((variant) => (
                <li key={variant.name}>
                  <div className={classes.row}>
                    <Link to="/variants/$name" params={{ name: variant.name }} className={classes.name}>
                      {addressOf(variant.downstream)}
                    </Link>
                    {variant.target && <TargetLink variant={variant} />}
                    <ReadinessTag variant={variant} />
                  </div>
                  {variant.ready.status === 'False' && (
                    <p className={classes.reason}>
                      <Message text={variant.ready.message} />
                    </p>
                  )}
                </li>
              ))}
            </ul>
            {query.hasNextPage && (
              <Button variant="default" m="xs" loading={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
                Show more
              </Button>
            )}
          </section>
        );
      }}
    </QueryState>
  );
}
