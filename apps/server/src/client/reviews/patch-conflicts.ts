import type { PatchDetail, Repair, Revision } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import { Progress } from '../basics/progress';
import type { Server } from '../basics/server';
import type { Chosen } from './choose';

/** A patch that no longer does what it did, or a value that a chart no longer reads. */
export interface PatchConflict extends Pick<PatchDetail, 'id' | 'version' | 'summary' | 'place' | 'also'> {
  readonly revision: string;
  /** Each with the name that `--repair` takes. */
  readonly repairs: readonly (Repair & { readonly name: string })[];
}

export async function patchConflictsIn(server: Server, drafts: readonly Chosen[]): Promise<PatchConflict[]> {
  const found: PatchConflict[] = [];
  const progress = new Progress();
  for (const [done, { id: revision }] of drafts.entries()) {
    if (drafts.length > 1) progress.show('Checking patches', { done, total: drafts.length });
    const { items } = await server.call('GET /revisions/:id/patches', { params: { id: revision } });
    for (const { id, summary, place, also } of items.filter(({ open }) => open)) {
      const params = { id: revision, patch: id };
      const { version, repairs } = await server.call('GET /revisions/:id/patches/:patch', { params });
      const named = repairs.map((repair, at) => {
        const earlier = repairs.slice(0, at).filter(({ kind }) => kind === repair.kind).length;
        return { ...repair, name: earlier > 0 ? `${repair.kind}-${earlier + 1}` : repair.kind };
      });
      found.push({ revision, id, version, summary, place, also, repairs: named });
    }
  }
  progress.end();
  return found;
}

export function patchConflictText({ id, revision, place, summary, also, repairs }: PatchConflict): string {
  return [
    `${id}  line ${place.line}`,
    summary,
    ...(also.length > 0 ? [`The same in ${someOf(also)}`] : []),
    ...repairs.map(
      ({ name, label, mended, summary: result }) => `--repair ${name}: ${label}${mended ? '' : `. ${result}`}`,
    ),
    `In ${revision}`,
  ].join('\n  ');
}

/** One at a time, since each holds whole files, and was built with the others still broken. */
export function repairPatch(
  server: Server,
  [conflict, another]: readonly PatchConflict[],
  name: string,
): Promise<Revision> {
  if (!conflict || another) {
    const message = `${conflict ? 'Name one patch conflict with --conflict' : 'No such patch conflict is open'}. \`veranda conflicts\` lists them.`;
    throw new VerandaError('invalid', 'no-such-conflict', message);
  }
  const repair = conflict.repairs.find((it) => it.name === name);
  if (!repair)
    throw new VerandaError('invalid', 'no-such-repair', `It has no repair "${name}".\n${patchConflictText(conflict)}`);
  const body = { version: conflict.version, files: repair.files, message: repair.label };
  return server.call('PATCH /revisions/:id/files', { params: { id: conflict.revision }, body });
}

/** For a script's output. Whole files may hold secrets. */
export function withoutFiles({ repairs, ...conflict }: PatchConflict): object {
  return { ...conflict, repairs: repairs.map(({ files: _files, ...repair }) => repair) };
}
