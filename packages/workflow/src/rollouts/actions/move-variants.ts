import { VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import type { Revision } from '../../catalog/revision';
import type { VariantSource } from '../../variants/desired/variant-source';

/** Points variants at an upstream revision, in one commit if all can be. Returns why each of the others cannot. */
export async function moveVariants(
  fleet: VariantSource,
  names: readonly string[],
  upstream: Revision,
  actor: Actor,
): Promise<Map<string, VerandaError>> {
  const moving = names.filter((name) => fleet.find(name)?.wanted?.id !== upstream.id);
  try {
    if (moving.length > 0) await fleet.setUpstream(moving, upstream, actor);
    return new Map();
  } catch (error) {
    if (!(error instanceof VerandaError && ['invalid', 'not-found'].includes(error.kind))) throw error;
    if (moving.length === 1) return new Map(moving.map((name) => [name, error]));
    // One unfit variant refuses the commit for all, so halving finds it.
    const half = moving.length >> 1;
    const first = await moveVariants(fleet, moving.slice(0, half), upstream, actor);
    return new Map([...first, ...(await moveVariants(fleet, moving.slice(half), upstream, actor))]);
  }
}
