import { type Files, KPTFILE, mapAt, withIdentityMarks } from '@veranda/krm';
import { type Notice, type Sides, type Subject, subjectKey } from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import { findContext, withContext } from '../files/package-files';
import { withDroppedSetters } from './dropped-setters';
import { hasMutators } from './moot-conflicts';
import { mergeUndecided } from './open-merge';
import { renderAsSite } from './site-rendering';
import { subjectOf } from './subjects';

/** Gives both upstream versions what cloning gave the local package, so that none of it looks like an edit. */
export function asClones({ base, upstream, local }: Sides<Files>, deployment: boolean): Sides<Files> {
  const data = Object.entries(mapAt(deployment ? findContext(local)?.value : undefined, 'data') ?? {});
  const identity = Object.fromEntries(data.filter(([key]) => key === 'name' || key === 'package-path'));
  const clone = (files: Files): Files =>
    withIdentityMarks(files.size > 0 && Object.keys(identity).length > 0 ? withContext(files, identity) : files);
  return { base: clone(base), upstream: clone(upstream), local };
}

export interface HandEdits {
  /** In these, local differs from the base only where someone edited it. */
  readonly sources: Sides<Files>;
  /** What would have been a conflict but for that. */
  readonly settled: readonly Subject[];
  readonly notices: readonly Notice[];
}

export async function isolateHandEdits(render: Renderer, raw: Sides<Files>): Promise<HandEdits> {
  if (!hasMutators(raw.local)) return { sources: raw, settled: [], notices: [] };
  const plain = mergeUndecided(raw);
  const [base, upstream] = await Promise.all([
    renderAsSite(render, raw.base, raw.local),
    renderAsSite(render, raw.upstream, plain.files),
  ]);
  const statuses = [base.status, upstream.status];
  const notice = (cause: string): Notice[] => [
    {
      file: KPTFILE,
      resource: null,
      path: ['pipeline'],
      message: `${cause}, so some of its work may be shown as this site's edits.`,
    },
  ];
  if (statuses.includes('failed'))
    return { sources: raw, settled: [], notices: notice("This site's pipeline fails on the old or the new upstream") };

  const sources = await withDroppedSetters(render, raw.base, {
    base: base.files,
    upstream: upstream.files,
    local: raw.local,
  });
  const remaining = new Set(mergeUndecided(sources).conflicts.map(subjectKey));
  return {
    sources,
    settled: plain.conflicts.filter((conflict) => !remaining.has(subjectKey(conflict))).map(subjectOf),
    notices: statuses.includes('incomplete') ? notice('A function of the pipeline cannot run here') : [],
  };
}
