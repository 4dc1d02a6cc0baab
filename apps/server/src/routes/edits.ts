import type * as api from '@veranda/api';
import { type EditGroup, previewEdit } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { changeView } from './merge-view';
import { fileChangeView } from './review';

export function editHandlers(deps: HeldBackend): HandlersFor<'Edits'> {
  return {
    'POST /edits/preview': async ({ body, response }) => {
      const left = new AbortController();
      response.once('close', () => left.abort());
      const { groups, ...preview } = await previewEdit(deps, body, left.signal);
      const items = groups.map(({ sample, notes, settings = [], ...group }) => ({
        ...group,
        notes: [...notes],
        settings: [...settings],
        sources: comparedView(sample?.sources),
        built: comparedView(sample?.built),
      }));
      return { ...preview, items };
    },
  };
}

function comparedView(compared: NonNullable<EditGroup['sample']>['built']): api.EditGroup['built'] {
  return compared ? { files: compared.files.map(fileChangeView), changes: compared.changes.map(changeView) } : null;
}
