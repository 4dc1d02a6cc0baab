import { Button, Group } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { Publication, Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { usePages } from '../../api/use-pages';
import { useDenied } from '../../catalog/use-repositories';
import { ActionButton, ErrorAlert, packageLabel, QueryState, revisionLabel, Tag, TimeAgo } from '../../ui';
import classes from './history.module.css';
import { RollBackDialog, type RollBackKind } from './roll-back-dialog';

/** The published revisions of a revision's package. */
export function Publications({ revision }: { revision: Revision }): ReactNode {
  const { repository, package: name } = revision;
  const publications = usePages('GET /publications', { repository, package: name, limit: 20 });
  return (
    <section aria-label="Releases">
      <h2>{revision.plain ? 'Commits on the branch' : `Releases of ${packageLabel(revision)}`}</h2>
      <QueryState query={publications}>
        {({ pages }) => (
          <>
            {pages[0]?.total === 0 && <p>None yet.</p>}
            <ol>
              {pages
                .flatMap(({ items }) => items)
                .map((item) => (
                  <Item key={item.revision.id} publication={item} isCurrent={item.revision.id === revision.id} />
                ))}
            </ol>
            <ErrorAlert error={publications.error} />
            {publications.hasNextPage && (
              <Button
                variant="default"
                loading={publications.isFetchingNextPage}
                onClick={() => publications.fetchNextPage()}
              >
                Show older ones
              </Button>
            )}
          </>
        )}
      </QueryState>
    </section>
  );
}

function Item({ publication, isCurrent }: { publication: Publication; isCurrent: boolean }): ReactNode {
  const { revision, proposed, approved } = publication;
  const [rollingBack, setRollingBack] = useState<RollBackKind>();
  const label = revisionLabel(revision);
  const denied = useDenied(revision.repository).create;
  return (
    <li className={classes.publication} aria-current={isCurrent || undefined}>
      <header>
        <Link to="/revisions/$id/changes" params={revision} title="See what it changed">
          {label}
        </Link>
        {revision.workspace !== label && <code>{revision.workspace}</code>}
        {revision.latest && <Tag>Latest</Tag>}
        <Group gap={6} ml="auto">
          {revision.actions.includes('undo') && (
            <ActionButton variant="default" disabledReason={denied} onClick={() => setRollingBack('undo')}>
              Undo {label}
            </ActionButton>
          )}
          {revision.actions.includes('roll-back') && (
            <ActionButton variant="default" disabledReason={denied} onClick={() => setRollingBack('roll-back')}>
              Roll back to {label}
            </ActionButton>
          )}
        </Group>
      </header>
      <Decision verb="proposed" decision={proposed} />
      <Decision verb={proposed ? 'approved' : 'published'} decision={approved} />
      {rollingBack && (
        <RollBackDialog kind={rollingBack} revision={revision} onClose={() => setRollingBack(undefined)} />
      )}
    </li>
  );
}

function Decision({ verb, decision }: { verb: string; decision: Publication['approved'] }): ReactNode {
  if (!decision) return null;
  const { actor, at, message } = decision;
  return (
    <div>
      <strong title={actor.email}>{actor.name}</strong> {verb} <TimeAgo at={at} />
      {message && <p>{message}</p>}
    </div>
  );
}
