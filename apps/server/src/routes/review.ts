import type * as api from '@veranda/api';
import { textOf } from '@veranda/krm';
import { type HistoryEntry, ROOT_PACKAGE } from '@veranda/store';
import {
  type CheckResult,
  type ComparedFile,
  checksOf,
  compareRevision,
  findRevisions,
  inbox,
  publicationOf,
  readinessOf,
  risksOfMany,
  rollBack,
  setAside,
  setReadiness,
  summariseChange,
} from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import { actionsFor, hasBrokenPatches } from '../access/revision-actions';
import type { HandlersFor } from '../http/api-router';
import { changeView } from './merge-view';
import { pageOf } from './pages';
import { revisionView } from './revision-view';

/** Enough to check a draft that was just saved, so that it does not jump between groups. */
const INBOX_PATIENCE_MS = 300;

export function reviewHandlers(deps: HeldBackend): HandlersFor<'Review'> {
  return {
    'GET /revisions/:id/diff': async ({ params, query }) => {
      const revision = await deps.catalog.revision(params.id);
      const { against = null, files, changes } = await compareRevision(deps, revision, query.against);
      return {
        version: revision.stored.version,
        against,
        files: files.map(fileChangeView),
        changes: changes.map(changeView),
      };
    },
    'GET /revisions/:id/summary': async ({ params, query }) => {
      const { changes, ...counts } = await summariseChange(deps, await deps.catalog.revision(params.id), query.against);
      return { ...counts, changes: changes.map(changeView) };
    },
    'GET /revisions/:id/checks': async ({ params, actor, access }) => {
      const revision = await deps.catalog.revision(params.id);
      const checks = await checksOf(deps, revision, actor);
      const actions = await actionsFor(deps, access, await revisionView(deps, revision), checks);
      const risks = checks.flatMap((check) => check.risks ?? []);
      return {
        version: revision.stored.version,
        items: checks.map(checkView),
        risks,
        hasBrokenPatches: hasBrokenPatches(checks),
        ...actions,
      };
    },
    'POST /risks': ({ body }) => risksOfMany(deps, body.revisions, body),
    'POST /revisions/:id/set-aside': async ({ params, body, actor }) =>
      revisionView(deps, await setAside(deps, { ...params, ...body, actor })),
    'GET /revisions/:id/conditions': async ({ params }) => {
      const revision = await deps.catalog.revision(params.id);
      return { version: revision.stored.version, items: await readinessOf(deps, revision) };
    },
    'POST /revisions/:id/conditions': async ({ params, body: { version, condition }, actor }) =>
      revisionView(deps, await setReadiness(deps, { ...params, version, actor }, condition)),
    'GET /publications': async ({ query, access: { sees } }) => {
      const tags = (await findRevisions(deps.catalog, { ...query, sees })).filter(
        ({ isPublished, stored }) => isPublished && !stored.onBranch,
      );
      const published =
        tags.length === 0 && query.package === ROOT_PACKAGE
          ? await (await deps.catalog.repository(query.repository)).pastChanges()
          : tags;
      return pageOf(published, query, async (revision) => {
        const { proposed, approved } = await publicationOf(revision);
        return {
          revision: await revisionView(deps, revision),
          proposed: decisionView(proposed),
          approved: decisionView(approved),
        };
      });
    },
    'POST /revisions/:id/roll-back': async ({ params, body, actor }) =>
      revisionView(deps, await rollBack(deps, { ...params, ...body, actor })),
    'GET /inbox': async ({ query, access }) => {
      const found = await inbox(deps, access.sees, query.wait === 'true' ? undefined : INBOX_PATIENCE_MS);
      const items = found.map(async ({ pending: _pending, ...item }) => ({
        ...item,
        revision: await revisionView(deps, item.revision),
      }));
      return { items: await Promise.all(items), pending: found.filter(({ pending }) => pending).length };
    },
  };
}

function checkView({ name, passed, summary, details, findings }: CheckResult): api.Check {
  const located = findings.flatMap((finding) => (finding.file === undefined ? [] : finding));
  return { name, passed, summary, details, findings: located };
}

export function fileChangeView(file: { path: string; before?: ComparedFile; after?: ComparedFile }): api.FileChange {
  return { path: file.path, before: fileState(file.before), after: fileState(file.after) };
}

function fileState(file: ComparedFile | undefined): api.FileChange['before'] {
  return file
    ? { text: textOf(file) ?? null, masked: file.masked, size: Buffer.byteLength(file.content), mode: file.mode }
    : null;
}

function decisionView(entry: HistoryEntry | undefined): api.Publication['proposed'] {
  return entry ? { actor: entry.actor, at: entry.at, message: entry.message } : null;
}
