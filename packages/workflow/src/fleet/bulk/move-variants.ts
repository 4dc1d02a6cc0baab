import { VerandaError } from '@veranda/krm';
import type { Revision } from '../../catalog/revision';
import type { BulkContext } from './bulk-work';

/** Points variants at an upstream revision, in one commit if all can be. Returns why each of the others cannot. */
export async function moveVariants(
  context: BulkContext,
  names: readonly string[],
  upstream: Revision,
): Promise<Map<string, VerandaError>> {
  const { variants, actor } = context;
  const moving = names.filter((name) => variants.find(name)?.wanted?.id !== upstream.id);
  try {
    if (moving.length > 0) await variants.setUpstream(moving, upstream, actor);
    return new Map();
  } catch (error) {
    if (!(error instanceof VerandaError && ['invalid', 'not-found'].includes(error.kind))) throw error;
    if (moving.length === 1) return new Map(moving.map((name) => [name, error]));
    // One unfit variant refuses the commit for all, so halving finds it.
    const half = moving.length >> 1;
    const first = await moveVariants(context, moving.slice(0, half), upstream);
    return new Map([...first, ...(await moveVariants(context, moving.slice(half), upstream))]);
  }
}
