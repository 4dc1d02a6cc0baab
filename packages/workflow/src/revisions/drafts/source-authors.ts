import type { Actor, Origin } from '@veranda/store';
import type { CatalogDeps } from '../../catalog/catalog';
import { lockedAmong, upstreamRevisions } from '../../catalog/lineage';
import type { Repository } from '../../catalog/repository';
import { Revision } from '../../catalog/revision';
import { workspaceNumber } from '../../files/ownership';
import { authorsIn } from '../../records/authors';

export interface SourceAuthorDeps extends CatalogDeps {
  /** The reconciler has none, and starts from no variant's draft. */
  readonly fleet?: { authorsOf(draft: Revision): Promise<Actor[]> };
}

/** Who wrote the unpublished work that a new draft takes in. The draft must record them, since that may be discarded. */
export async function sourceAuthorsOf(
  { catalog, fleet }: SourceAuthorDeps,
  repository: Repository,
  origin: Origin,
  borrowsFrom?: Revision,
): Promise<Actor[]> {
  const lock = origin.type === 'clone' ? origin.upstream : origin.type === 'upgrade' ? origin.newUpstream : undefined;
  const sources = [
    'source' in origin ? new Revision(repository, origin.source) : undefined,
    lock && lockedAmong(upstreamRevisions(catalog, lock), lock),
    borrowsFrom,
  ];
  const authors: Actor[] = [];
  for (const source of sources) {
    if (!source || source.isPublished) continue;
    authors.push(...authorsIn(await source.history()));
    if (fleet && workspaceNumber(source.stored.workspace) > 0) authors.push(...(await fleet.authorsOf(source)));
  }
  return [...new Map(authors.map(({ name, email }) => [email, { name, email }])).values()];
}
