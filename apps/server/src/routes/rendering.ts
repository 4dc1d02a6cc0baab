import type * as api from '@veranda/api';
import { type Files, sameFile, textOf } from '@veranda/krm';
import { applyEdits, type Revision, renderAs, type Services, type Waiver, withoutMergeRecord } from '@veranda/workflow';
import type { HandlersFor } from '../http/api-router';

export function renderingHandlers(services: Services): HandlersFor<'Rendering'> {
  const { catalog, waivers } = services;
  const report = async (
    revision: Revision,
    version: string,
    edit = (files: Files): Files => files,
  ): Promise<api.RenderReport> => {
    const input = edit(withoutMergeRecord(await revision.files(version)));
    const {
      files,
      waivers: relied,
      leftToPorch: _leftToPorch,
      ...result
    } = await renderAs(services, revision.id, input, true);
    const changed = [...new Set([...input.keys(), ...files.keys()])].filter(
      (path) => !sameFile(input.get(path), files.get(path)),
    );
    return {
      ...(result as Mutable<typeof result>),
      version,
      changed: Object.fromEntries(changed.map((path) => [path, textOf(files.get(path)) ?? null])),
      waivers: relied.map(waiverView),
    };
  };

  return {
    'GET /revisions/:id/render': async ({ params }) => {
      const revision = await catalog.revision(params.id);
      return report(revision, revision.stored.version);
    },
    'POST /revisions/:id/preview': async ({ params, body }) =>
      report(await catalog.revision(params.id), body.version, (files) => applyEdits(files, body)),
    'POST /revisions/:id/waivers': async ({ params, body: { scope, ...terms }, actor }) => {
      const { id } = await catalog.revision(params.id);
      return waiverView(await waivers.grant({ ...terms, revision: scope === 'revision' ? id : null, by: actor }));
    },
    'DELETE /waivers/:id': ({ params, actor }) => waivers.withdraw(params.id, actor),
  };
}

/** The contract's types know no `readonly`; an answer is only ever serialised. */
type Mutable<T> = T extends object ? { -readonly [Key in keyof T]: Mutable<T[Key]> } : T;

export function waiverView({ revision, began: _began, ...waiver }: Waiver): api.Waiver {
  return { ...waiver, scope: revision === null ? 'image' : 'revision' };
}
