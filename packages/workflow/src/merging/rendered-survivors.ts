import { type Files, sameValue } from '@veranda/krm';
import {
  addressFollower,
  type Conflict,
  contentOf,
  readField,
  resourceAt,
  type Sides,
  writeField,
} from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import type { OpenMerge } from './merge-record';
import { hasMutators } from './moot-conflicts';
import { mergeUndecided } from './open-merge';
import { renderAsSite } from './site-rendering';

/**
 * A resource that one peer deleted, and that only the pipeline changed on the other side, is not in dispute. The base
 * is given that side's text, so that the deletion merges.
 */
export async function withoutRenderedSurvivors(
  render: Renderer,
  kind: OpenMerge['kind'],
  sources: Sides<Files>,
): Promise<Sides<Files>> {
  let { base } = sources;
  for (const side of ['local', 'upstream'] as const) {
    const survives = ({ kind, sides }: Conflict): boolean =>
      kind === 'resource' &&
      sides.base.present &&
      sides[side].present &&
      sides.local.present !== sides.upstream.present;
    const conflicts = mergeUndecided(sources).conflicts.filter(survives);
    if (conflicts.length === 0 || !hasMutators(sources[side])) continue;
    // What a roll back restores came before the base, so there the pipeline's work runs the other way.
    const [earlier, later] =
      kind === 'roll-back' && side === 'upstream' ? ([side, 'base'] as const) : (['base', side] as const);
    const { files: rendered } = await renderAsSite(render, sources[earlier], sources[later]);
    const follow = addressFollower(sources[earlier], rendered);
    for (const conflict of conflicts) {
      const [from, inBase] = [earlier, 'base' as const].map((one) =>
        resourceAt(sources[one], conflict.sides[one].place),
      );
      const address = from && follow(from);
      // With equal data, the edit is a comment.
      if (!inBase || !address || sameValue(conflict.base, conflict[side])) continue;
      if (sameValue(readField(rendered, address).value, conflict[later]))
        base = writeField(base, inBase, contentOf(conflict.sides[side].text));
    }
  }
  return base === sources.base ? sources : { ...sources, base };
}
