import type * as api from '@veranda/api';
import { textOf } from '@veranda/krm';
import type { Side } from '@veranda/merge';
import {
  authorOf,
  breakagesOf,
  catchUp,
  checkResolution,
  filesAround,
  findConflict,
  maskedAround,
  openConflictsOf,
  planUpgrade,
  readContent,
  remediesAt,
  resolveConflicts,
  secretsWith,
  startOf,
  upgradeDraft,
  upstreamVersions,
  withSecretFlags,
} from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import { shownFiles } from '../access/shown-files';
import type { HandlersFor } from '../http/api-router';
import { sendFile } from '../http/send-file';
import { changeView, mergeView, withField } from './merge-view';
import { linkTo, revisionView } from './revision-view';

export function mergingHandlers(deps: HeldBackend): HandlersFor<'Merging'> {
  const { catalog } = deps;

  return {
    'GET /revisions/:id/upstream-versions': async ({ params }) => {
      const versions = await upstreamVersions(deps, startOf(await catalog.revision(params.id)));
      return {
        items: versions.map(({ revision, ...version }) => ({
          ...version,
          revision: revision ? linkTo(revision) : null,
        })),
      };
    },
    'GET /revisions/:id/upgrade': async ({ params, query }) => {
      const local = startOf(await catalog.revision(params.id));
      const plan = await planUpgrade(deps, local, query);
      const { merge, strategy, discarded, refusal = null } = plan;
      const breaks = await breakagesOf(deps, local, plan);
      const secrets = await secretsWith(deps.compute, local, plan.files);
      const lost = await deps.compute(withSecretFlags, secrets, discarded);
      return { ...(await mergeView(deps, merge)), strategy, discarded: lost.map(changeView), breaks, refusal };
    },
    'POST /revisions/:id/upgrade': async ({ params, body: { version, ...target }, actor }) =>
      revisionView(deps, await upgradeDraft(deps, { ...params, version, actor }, target)),
    'POST /revisions/:id/catch-up': async ({ params, body, actor }) => {
      const { revision, note = null } = await catchUp(deps, { ...params, ...body, actor });
      return { ...(await revisionView(deps, revision)), note };
    },
    'GET /revisions/:id/conflicts': async ({ params }) => {
      const revision = await catalog.revision(params.id);
      const { files, merges } = await readContent(revision);
      const waiting = (await openConflictsOf(deps, ...merges.slice(0, -1))).length;
      return { version: revision.stored.version, waiting, ...(await mergeView(deps, merges.at(-1), files)) };
    },
    'GET /revisions/:id/conflicts/:conflict': async ({ params }) => {
      const revision = await catalog.revision(params.id);
      const content = await readContent(revision);
      const { merge, conflict } = await findConflict(deps, content, params.conflict);
      const masked = await deps.compute(maskedAround, merge, conflict);
      const filesOf = (side: Side): api.ConflictSources['files']['base'] =>
        filesAround(merge, conflict, side).map(([path, file]) => ({
          path,
          text: textOf(file) ?? null,
          masked: masked[side].get(path),
          size: Buffer.byteLength(file.content),
        }));
      const [upstream = null, local = null, remedies] = await Promise.all([
        authorOf(deps, merge, conflict, 'upstream'),
        authorOf(deps, merge, conflict, 'local'),
        remediesAt(deps, revision, content, conflict.id),
      ]);
      return {
        files: { base: filesOf('base'), upstream: filesOf('upstream'), local: filesOf('local') },
        changedBy: { upstream, local },
        remedies: remedies.map(({ kind, label, alsoChanges }) => ({
          kind,
          label,
          alsoChanges: alsoChanges.map(withField),
        })),
      };
    },
    'GET /revisions/:id/conflicts/:conflict/raw': async ({ params, query, access, response }) => {
      const revision = await catalog.revision(params.id);
      const { merge, conflict } = await findConflict(deps, await readContent(revision), params.conflict);
      const [path = conflict.file, file] = filesAround(merge, conflict, query.side)[0] ?? [];
      const shown = await shownFiles(deps, access, revision, new Map(file && [[path, file]]));
      sendFile(response, path, shown.get(path));
    },
    'POST /revisions/:id/conflicts/:conflict/check': async ({ params, body }) =>
      checkResolution(deps, await catalog.revision(params.id), params.conflict, body),
    'POST /revisions/:id/resolutions': async ({ params, body: { version, resolutions }, actor }) =>
      revisionView(deps, await resolveConflicts(deps, { ...params, version, actor }, resolutions)),
  };
}
