import type { AnswerOf } from '@veranda/api';
import { groupBy, VerandaError } from '@veranda/krm';
import { during, Progress } from '../basics/progress';
import type { Server } from '../basics/server';
import type { Chosen } from './choose';

const AT_ONCE = 4;

interface Judged {
  readonly revision: AnswerOf<'GET /revisions/:id'>;
  readonly impact: AnswerOf<'GET /revisions/:id/impact'>;
  readonly checks: AnswerOf<'GET /revisions/:id/checks'>;
}

/** All that is shown of one version of a revision. */
export interface Review extends Judged {
  readonly diff: AnswerOf<'GET /revisions/:id/diff'>;
  /** The ids of the others that have the same change, impact and findings. */
  readonly alike: readonly string[];
}

/** One review for each distinct change. */
export async function reviewsOf(server: Server, chosen: readonly Chosen[]): Promise<Review[]> {
  const changes = await changesOf(server, chosen);
  const judged: Judged[] = [];
  const progress = new Progress();
  try {
    for (let done = 0; done < chosen.length; done += AT_ONCE) {
      if (chosen.length > 1 || process.stderr.isTTY) progress.show('Checking', { done, total: chosen.length });
      judged.push(...(await Promise.all(chosen.slice(done, done + AT_ONCE).map((it) => judge(server, it)))));
    }
  } finally {
    progress.end();
  }
  const keyOf = (it: Judged): string => `${changes.get(it.revision.id) ?? it.revision.id} ${effectOf(it)}`;
  const reviews: Review[] = [];
  for (const [first, ...rest] of [...groupBy(judged, keyOf).values()].sort((a, b) => a.length - b.length)) {
    if (!first) continue;
    const diff = await server.call('GET /revisions/:id/diff', { params: { id: first.revision.id } });
    requireVersion(first.revision, [diff]);
    reviews.push({ ...first, diff, alike: rest.map(({ revision }) => revision.id) });
  }
  return reviews;
}

/** By revision, a name that is the same where the files change in the same way. */
async function changesOf(server: Server, chosen: readonly Chosen[]): Promise<Map<string, string>> {
  if (chosen.length === 1) return new Map();
  const shared = (values: readonly string[]): string | undefined =>
    new Set(values).size === 1 ? values[0] : undefined;
  const query = {
    workspace: shared(chosen.map((it) => it.workspace)),
    repository: shared(chosen.map((it) => it.repository)),
  };
  const { items } = await during('Grouping the changes', server.call('GET /drafts/changes', { query }));
  const versions = new Map(chosen.map(({ id, version }) => [id, version]));
  return new Map(
    items.flatMap(({ sites }, at) =>
      sites.flatMap(({ revision: { id, version } }) => (versions.get(id) === version ? [[id, `${at}`] as const] : [])),
    ),
  );
}

async function judge(server: Server, chosen: Chosen): Promise<Judged> {
  const request = { params: { id: chosen.id } };
  const [revision, impact, checks] = await Promise.all([
    server.call('GET /revisions/:id', request),
    server.call('GET /revisions/:id/impact', request),
    server.call('GET /revisions/:id/checks', request),
  ]);
  requireVersion(chosen, [revision, impact, checks]);
  return { revision, impact, checks };
}

/** What can differ between revisions with the same change. Of a kpt package that reaches only itself, the files say all. */
function effectOf({ revision, impact, checks }: Judged): string {
  const reachesItself = impact.targets.length === 1 && impact.targets[0]?.kind === 'kpt';
  return JSON.stringify([
    impact.groups.map(({ status, reason, targets, changes }) =>
      reachesItself ? [status, reason] : [status, reason, targets, changes],
    ),
    checks.items.map(({ name, passed, details, findings }) => [
      name,
      passed,
      details,
      findings.map(({ message }) => message),
    ]),
    revision.pullRequest?.otherFiles,
  ]);
}

function requireVersion({ id, version }: Chosen, answers: readonly { readonly version: string }[]): void {
  if (answers.some((answer) => answer.version !== version))
    throw new VerandaError('conflict', 'stale-version', `${id} has just been changed. Run this again.`);
}
