import type { AnswerOf, Risk } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { countOf, impactAsText, someOf } from '@veranda/workflow';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { print, printDiff, printHeading } from '../basics/terminal';
import type { Chosen } from './choose';
import { fileDiffLines } from './file-diffs';

/** All that is shown of one version of a revision. */
export interface Review {
  readonly revision: AnswerOf<'GET /revisions/:id'>;
  readonly diff: AnswerOf<'GET /revisions/:id/diff'>;
  readonly impact: AnswerOf<'GET /revisions/:id/impact'>;
  readonly checks: AnswerOf<'GET /revisions/:id/checks'>;
  /** The ids of the others that make the same change. */
  readonly alike: readonly string[];
}

/** One review for each distinct change. */
export async function* reviewsOf(server: Server, chosen: readonly Chosen[]): AsyncGenerator<Review> {
  for (const [first, ...rest] of await distinctChanges(server, chosen)) {
    if (!first) continue;
    const request = { params: { id: first.id } };
    const parts = Promise.all([
      server.call('GET /revisions/:id', request),
      server.call('GET /revisions/:id/diff', request),
      server.call('GET /revisions/:id/impact', request),
      server.call('GET /revisions/:id/checks', request),
    ]);
    const [revision, diff, impact, checks] = await during(`Checking ${first.id}`, parts);
    if ([revision, diff, impact, checks].some(({ version }) => version !== first.version))
      throw new VerandaError('conflict', 'stale-version', `${first.id} has just been changed. Run this again.`);
    yield { revision, diff, impact, checks, alike: rest.map(({ id }) => id) };
  }
}

async function distinctChanges(server: Server, chosen: readonly Chosen[]): Promise<Chosen[][]> {
  if (chosen.length === 1) return [[...chosen]];
  const shared = (values: readonly string[]): string | undefined =>
    new Set(values).size === 1 ? values[0] : undefined;
  const query = {
    workspace: shared(chosen.map((it) => it.workspace)),
    repository: shared(chosen.map((it) => it.repository)),
  };
  const { items } = await during('Grouping the changes', server.call('GET /drafts/changes', { query }));
  const left = new Map(chosen.map((it) => [`${it.id} ${it.version}`, it]));
  const groups = items.map(({ sites }) =>
    sites.flatMap(({ revision }) => (left.delete(`${revision.id} ${revision.version}`) ? revision : [])),
  );
  return [...groups, ...[...left.values()].map((it) => [it])];
}

export function printReview({ revision, diff, impact, checks, alike }: Review): void {
  const { id, lifecycle, updatedBy, pullRequest } = revision;
  printHeading(
    `${id}  ${lifecycle}, last changed by ${updatedBy.name}${diff.against ? `, against ${diff.against}` : ''}`,
  );
  if (alike.length > 0) print(`The same change is in ${countOf(alike.length, 'other')}: ${someOf(alike)}`);
  if (pullRequest?.url) print(`Pull request: ${pullRequest.url}`);
  if (pullRequest?.otherFiles.length) print(`Its branch also changes ${pullRequest.otherFiles.join(', ')}.`);

  printHeading('\nFiles');
  printDiff(diff.files.length > 0 ? fileDiffLines(diff.files) : ['No file changes']);

  printHeading('\nImpact');
  const groups = impact.groups.map((group) => ({ ...group, targets: group.targets.map((name) => ({ name })) }));
  printDiff(impactAsText(groups).trimEnd().split('\n'));

  printHeading('\nChecks');
  for (const { passed, summary, details, findings } of checks.items) {
    // Risks have a list of their own.
    const located = findings
      .filter(({ message }) => !checks.risks.some((risk) => message.includes(risk.message)))
      .map(({ file, line, severity, message }) => `${file}:${line}: ${severity}: ${message}`);
    const others = details.filter((detail) => !findings.some(({ message }) => detail.includes(message)));
    print([`${passed ? '✓' : '✗'} ${summary}`, ...located, ...others].join('\n    '));
  }
  print('');
}

export function printRisks(risks: readonly (Risk & { readonly revisions?: number })[]): void {
  if (risks.length === 0) return;
  printHeading('Risks');
  for (const { id, file, line, message, effect, targets, revisions = 1 } of risks) {
    const where = revisions > 1 ? countOf(revisions, 'revision') : someOf(targets, 3);
    printDiff([`! ${file}:${line}: ${message}`, `    ${effect} In ${where}. Its id is ${id}.`]);
  }
  print('');
}
