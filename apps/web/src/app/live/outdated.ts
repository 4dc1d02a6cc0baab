import type { PackageSummary, Revision, Routes, ServerEvent } from '@veranda/api';

export interface CachedQuery {
  readonly route: keyof Routes;
  readonly request?: { readonly query?: { readonly repository?: string; readonly version?: string } };
  /** The revisions that its answer is about, or undefined if that is not known. */
  readonly revisions: readonly Revision[] | undefined;
}

/** Whether an event may have changed a query's answer. */
export function outdates(event: ServerEvent, { route, request, revisions }: CachedQuery): boolean {
  // It is about named versions, and may check a thousand of them.
  if (route === 'POST /risks') return event.type === 'revisions';
  if (route === 'POST /rollouts/plan') return false;
  // Reading too often is the safe side for a route that has no rule here.
  if (!/ \/(revisions|repositories|packages|publications|search|inbox|session)\b/.test(route)) return true;
  if (event.type === 'variants' || event.type === 'jobs') return false;
  if (route === 'GET /inbox') return true;
  if (/\/(publications|search|lineage)$/.test(route)) return event.type !== 'records';
  if (route === 'GET /session') return event.type !== 'revisions';
  if (route.includes('/repositories')) return event.type !== 'records';
  switch (event.type) {
    case 'records':
      return /\/(render|preview|checks|manifests|impact|patches|comments)\b/.test(route);
    case 'repositories':
      // A revision's refusals follow its repository's rights.
      return isList(route) || route === 'GET /revisions/:id' || route === 'GET /revisions/:id/checks';
    case 'revisions': {
      // What a revision held at a named version never changes.
      if (request?.query?.version) return false;
      const listsIt = isList(route) && (request?.query?.repository ?? event.repository) === event.repository;
      return listsIt || (revisions?.some((revision) => dependsOn(revision, event.repository)) ?? true);
    }
  }
}

/** A push to the upstream can make an upgrade available. An upstream that was not found may turn up anywhere. */
function dependsOn({ repository, upstream }: Revision, changed: string): boolean {
  return repository === changed || (upstream !== null && (upstream.current?.repository ?? changed) === changed);
}

interface Page {
  readonly items: readonly (Revision | PackageSummary)[];
}

export type ListAnswer = Page | { readonly pages: readonly Page[] };

export function revisionsIn(answer: ListAnswer): Revision[] {
  const pages = 'pages' in answer ? answer.pages : [answer];
  return pages.flatMap((page) => page.items.map((item) => ('head' in item ? item.head : item)));
}

export function isList(route: string): boolean {
  return route === 'GET /packages' || route === 'GET /revisions';
}
