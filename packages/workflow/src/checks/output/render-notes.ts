import { type Files, formatProblem, isError, KPTFILE, sameFiles } from '@veranda/krm';
import { diffPackages } from '@veranda/merge';
import { countOf } from '../../basics/words';
import type { Revision } from '../../catalog/revision';
import { type RenderDeps, renderAs } from './rendering';

const MOST_NAMED = 5;

/** Where what is stored, and so deployed, is not what the package's pipeline would make of it. */
export async function renderNotes(deps: RenderDeps, revision: Revision, stored: Files): Promise<string[]> {
  if (!stored.has(KPTFILE)) return [];
  const { status, files, problems, waivers } = await renderAs(deps, revision.id, stored);
  const notes = waivers.map((waiver) => `${waiver.function} is waived, so its work may be missing.`);
  if (status !== 'clean') {
    const [cause = ''] = problems.filter(isError).map(formatProblem);
    const outcome = status === 'failed' ? 'fails' : 'is incomplete';
    return [`This is what git holds. The render ${outcome}, so the pipeline's work may be missing. ${cause}`, ...notes];
  }
  const changed = sameFiles(stored, files) ? [] : await deps.compute(filesChanged, stored, files);
  if (changed.length === 0) return notes;
  const more = changed.length > MOST_NAMED ? ` and ${countOf(changed.length - MOST_NAMED, 'other file')}` : '';
  const when = revision.stored.lifecycle === 'Draft' ? 'Saving or proposing' : 'The next draft';
  const names = changed.slice(0, MOST_NAMED).join(', ');
  return [`This is what git holds. A render would change ${names}${more}. ${when} will render it.`, ...notes];
}

export function filesChanged(before: Files, after: Files): string[] {
  return [...new Set(diffPackages(before, after).map(({ file }) => file))];
}
