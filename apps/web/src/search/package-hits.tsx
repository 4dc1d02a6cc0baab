import { Highlight } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { SearchResult } from '@veranda/api';
import type { ReactNode } from 'react';
import { SelectBox } from '../bulk/selection-bar';
import { LinkToRevision } from '../catalog/links';
import { countOf, revisionTitle, Tag } from '../ui';
import { ShowMore } from '../ui/show-more';
import type { Selection } from '../ui/table/use-selection';
import { fieldWords } from './filters';
import classes from './search.module.css';

export function PackageHits({
  result,
  q,
  selection,
}: {
  result: SearchResult;
  q: string;
  selection: Selection<SearchResult>;
}): ReactNode {
  const { revision, deployment, hits, total, target } = result;
  const title = target ?? revisionTitle(revision);
  const output = { to: '/revisions/$id/manifests', params: revision, search: { overlay: target } } as const;
  return (
    <article aria-label={`${revision.repository} / ${title}`} className={classes.package} data-selectable>
      <header>
        <SelectBox selection={selection} row={result} name={`${revision.repository}/${target ?? revision.package}`} />
        {target ? (
          <Link {...output}>
            {revision.repository} / <strong>{title}</strong>
          </Link>
        ) : (
          <LinkToRevision id={revision.id}>
            {revision.repository} / <strong>{title}</strong>
          </LinkToRevision>
        )}
        {deployment && <Tag tone="accent">Deployment</Tag>}
        <span>
          {total > hits.length && `The first ${hits.length} of `}
          {countOf(total, 'match', 'matches')}
        </span>
      </header>
      <ShowMore items={hits} first={5}>
        {(shown) => (
          <ul>
            {shown.map(({ by, value, file, line, resource }) => (
              <li key={`${file} ${line} ${by} ${value}`}>
                <Link
                  {...(target
                    ? { ...output, search: { overlay: target, line } }
                    : { to: '/revisions/$id/files', params: revision, search: { path: file, line } })}
                  data-row-link
                >
                  <span>{fieldWords[by]}</span>
                  <Highlight component="code" highlight={q} fz="xs">
                    {value}
                  </Highlight>
                  <span>{by === 'name' ? resource?.split('/')[0] : resource}</span>
                  <span title={file}>{target ? 'as built' : `${file.replace(/^.*\//, '…/')}:${line}`}</span>
                </Link>
              </li>
            ))}
          </ul>
        )}
      </ShowMore>
    </article>
  );
}
