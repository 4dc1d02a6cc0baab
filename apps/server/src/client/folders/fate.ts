import { beginningOf } from '@veranda/workflow';
import type { Server } from '../basics/server';
import type { WorkFolder } from './work-folder';

/**
 * What has become of the draft that a folder came from. Git may have rebased, amended or rewound it. If it was
 * discarded, another may have its name.
 */
export async function fateOf(
  server: Server,
  { id, version, began }: WorkFolder,
): Promise<'same' | 'rewritten' | 'replaced'> {
  const { items } = await server.call('GET /revisions/:id/history', { params: { id } });
  if (items.some((step) => step.version === version)) return 'same';
  return began !== undefined && began === beginningOf(items) ? 'rewritten' : 'replaced';
}
