import { type AnswerOf, ApiError } from '@veranda/api';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { bringUpToDate, download } from './download';
import { overlaid, remember, type Sending, type WorkFolder } from './work-folder';

export interface Delivered {
  readonly saved: AnswerOf<'PATCH /revisions/:id/files'>;
  readonly folder: WorkFolder;
  /** The files that the render or others' saves changed. */
  readonly written: readonly string[];
}

/**
 * Makes a save, and brings the folder to its result. The folder remembers the save until then. Since the server merges,
 * making it twice does no harm, so the next push settles one that was cut off.
 */
export async function deliver(server: Server, folder: WorkFolder, sending: Sending): Promise<Delivered> {
  remember({ ...folder, sending });
  const { id, body, files, beforePush } = sending;
  const saved = await during('Saving', server.call('PATCH /revisions/:id/files', { params: { id }, body })).catch(
    (error: unknown) => {
      if (isRefusal(error)) remember({ ...folder, sending: undefined });
      throw error;
    },
  );
  const sent = { root: folder.root, known: overlaid(folder.known, files), beforePush: new Map(beforePush) };
  return { saved, ...bringUpToDate(sent, await download(server, saved), 'keep') };
}

/** Whether the server has said that it saved nothing. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.document.status >= 400 && error.document.status < 500;
}
