import type * as api from '@veranda/api';
import { unappliable } from '@veranda/api';
import { filesFromTexts, groupBy, joinPaths, textsOf, VerandaError } from '@veranda/krm';
import { placeOf, waiverNameOf } from '@veranda/kustomize';
import { parseGitAddress } from '@veranda/store';
import {
  blocks,
  compareBuilds,
  describeFaults,
  explainPatch,
  fetchBasesAgain,
  type GitOpsFinding,
  gitOpsReport,
  inspectRevision,
  manifestsOf,
  onlyManifestsOf,
  outlineOf,
  type PatchState,
  previewImport,
  type Revision,
  tryEdits,
  type ValueConflict,
  waiverNameFor,
  withoutSecrets,
} from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import { shownFiles } from '../access/shown-files';
import type { HandlersFor } from '../http/api-router';
import { sendFile } from '../http/send-file';
import { changeView } from './merge-view';
import { waiverView } from './rendering';
import { fileChangeView } from './review';

export function manifestHandlers(deps: HeldBackend): HandlersFor<'Manifests'> {
  const { catalog, kustomize, waivers } = deps;
  const failureView = async (id: string, { code, message }: VerandaError): Promise<api.Manifests['failure']> => {
    const waiverName = waiverNameFor({ code }) ?? null;
    const waiver = (await waivers.applyingTo(id)).find((one) => one.function === waiverName);
    return { code, message, waiverName, waiver: waiver ? waiverView(waiver) : null };
  };
  /** Those of the texts that hold a secret, without it. */
  const masked = async (
    revision: Revision,
    texts: Record<string, string>,
  ): Promise<Partial<Record<string, string>>> => {
    const shown = textsOf(await withoutSecrets(deps.compute, revision, filesFromTexts(texts)));
    return Object.fromEntries(Object.entries(shown).filter(([path, text]) => text !== texts[path]));
  };

  return {
    'POST /addresses/parse': ({ body }) => parseGitAddress(body.address),
    'POST /addresses/preview': async ({ body }) => {
      const { lock, enclosing = null, ...preview } = await previewImport(deps, body.address);
      return { ...preview, ref: lock.ref, commit: lock.commit, enclosing };
    },
    'GET /revisions/:id/manifests': async ({ params, query }) => {
      const revision = await catalog.revision(params.id);
      const { overlays, folder, outcome } = await manifestsOf(deps, revision, folderFor(query.overlay));
      const report = await gitOpsReport(deps, revision);
      const failed = outcome instanceof VerandaError;
      const { text, remotes, notes } = failed ? { text: '', remotes: [], notes: [] } : outcome;
      return {
        version: revision.stored.version,
        overlay: folder || '.',
        overlays: overlays.map((overlay) => ({ ...overlay, folder: overlay.folder || '.' })),
        failure: failed ? await failureView(revision.id, outcome) : null,
        text,
        masked: (await masked(revision, { '': text }))[''] ?? null,
        resources: await deps.compute(outlineOf, text),
        remotes: remotes.map(({ address, commit = null }) => ({ address, commit })),
        notes: [...notes],
        gitOps: report ? gitOpsView(report.findings) : null,
      };
    },
    'GET /revisions/:id/manifests.yaml': async ({ params, query, access, response }) => {
      const revision = await catalog.revision(params.id);
      const { text, folder } = await onlyManifestsOf(deps, revision, folderFor(query.overlay));
      const isShown = access.seesSecrets(revision.repository.settings.name);
      const shown = await shownFiles(deps, access, revision, filesFromTexts({ '': text }), {
        subjects: [folder || '.'],
      });
      const content = isShown ? text : unappliable(textsOf(shown)[''] ?? '');
      sendFile(response, `${params.id}.yaml`, { content, mode: 'regular' });
    },
    'GET /revisions/:id/manifests/diff': async ({ params, query }) => {
      const revision = await catalog.revision(params.id);
      const { against = null, overlays } = await compareBuilds(deps, revision, query.against);
      const items = overlays.map(({ folder, failure = null, files, changes }) => ({
        overlay: folder || '.',
        failure,
        files: files.map(fileChangeView),
        // Nobody edits what is built, so who made a change is not known.
        changes: changes.map((change) => ({ ...changeView(change), setBy: undefined })),
      }));
      return { version: revision.stored.version, against, items };
    },
    'POST /revisions/:id/manifests/refresh': async ({ params, body }) =>
      fetchBasesAgain(deps, await catalog.revision(params.id), folderFor(body.overlay) ?? ''),
    // Whose build waits for an address is not known.
    'GET /fetches': ({ access }) => ({
      items: (access.everywhere ? kustomize.fetches : []).map(({ address, since }) => ({
        address,
        since: since.toISOString(),
      })),
    }),
    'GET /revisions/:id/patches': async ({ params }) => {
      const revision = await catalog.revision(params.id);
      const { patches, values } = await inspectRevision(deps, revision, 'all');
      return { version: revision.stored.version, items: [...patches, ...values].map(patchView) };
    },
    'GET /revisions/:id/patches/:patch': async ({ params, access }) => {
      const revision = await catalog.revision(params.id);
      const { state, patch, target, was, repairs } = await explainPatch(deps, revision, params.patch);
      const texts = await masked(revision, {
        [patch.title]: patch.text,
        '/target': target?.text ?? '',
        '/was': was?.text ?? '',
      });
      return {
        ...patchView(state),
        version: revision.stored.version,
        source: { ...patch, masked: texts[patch.title] ?? null },
        target: target && { ...target, masked: texts['/target'] ?? null },
        was: was && { ...was, masked: texts['/was'] ?? null },
        // Each holds whole files, and only an author can apply one.
        repairs: access.seesSecrets(revision.repository.settings.name) ? [...repairs] : [],
      };
    },
    'POST /revisions/:id/patches/:patch/check': async ({ params, body }) =>
      tryEdits(deps, await catalog.revision(params.id), params.patch, body),
  };
}

function folderFor(overlay: string | undefined): string | undefined {
  return overlay && (overlay.includes('#') ? overlay : joinPaths(overlay));
}

function gitOpsView(findings: readonly GitOpsFinding[]): api.Manifests['gitOps'] {
  const open = findings.filter(({ waiver }) => !waiver);
  return {
    findings: describeFaults(open.toSorted((a, b) => Number(b.isNew) - Number(a.isNew))),
    tools: [...groupBy(findings, ({ tool }) => tool)].map(([{ id, name }, own]) => ({
      name,
      blocks: own.some(blocks),
      waiverName: id,
      waiver: own[0]?.waiver ? waiverView(own[0].waiver) : null,
    })),
  };
}

function patchView(state: PatchState | ValueConflict): api.Patch {
  const waiver = state.waiver ? waiverView(state.waiver) : null;
  if (!('finding' in state)) {
    const { id, summary, place, waiverName, targets } = state;
    return {
      id,
      status: 'unread',
      open: !waiver,
      summary,
      matched: null,
      place,
      also: targets.length > 1 ? [...targets] : [],
      waiverName,
      waiver,
    };
  }
  const { finding, twins, isOpen } = state;
  return {
    also: twins.map((twin) => placeOf(twin).file),
    id: finding.patch.id,
    status: finding.status,
    open: isOpen,
    summary: finding.summary,
    matched: finding.scene?.targets.length ?? null,
    place: placeOf(finding),
    waiverName: waiverNameOf(finding) ?? null,
    waiver,
  };
}
