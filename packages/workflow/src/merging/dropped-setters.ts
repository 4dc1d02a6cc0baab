import { type Files, sameValue, textOf } from '@veranda/krm';
import { addressFollower, changedFields, contentOf, readField, type Sides, writeField } from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import { hasMutators } from './moot-conflicts';
import { settersIn } from './setter-values';

/**
 * A value that a site put into a setter reaches its field only while upstream keeps that setter on it. Where upstream
 * drops or renames one, the base gets its default back, so that the site's value counts as an edit of the field.
 * `published` is the base as upstream has it; in `sources` it is rendered as the site.
 */
export async function withDroppedSetters(
  render: Renderer,
  published: Files,
  sources: Sides<Files>,
): Promise<Sides<Files>> {
  const fields = changedFields(published, sources.base);
  if (fields.length === 0) return sources;
  const inUpstream = addressFollower(sources.base, sources.upstream);
  const stillRuns = hasMutators(sources.upstream) || !hasMutators(published);
  const dropped = fields.filter(({ after }) => {
    // Most of a pipeline's work, such as namespaces and labels, is in files without a setter.
    if (!textOf(sources.base.get(after.file))?.includes('kpt-set')) return false;
    const old = readField(sources.base, after);
    const setters = settersIn(old.lineComment);
    const address = setters.length > 0 ? inUpstream(after) : undefined;
    const next = address && readField(sources.upstream, address);
    if (!next?.present || sameValue(old.value, next.value)) return false;
    return !stillRuns || !setters.every((setter) => settersIn(next.lineComment).includes(setter));
  });
  if (dropped.length === 0) return sources;

  const { files: defaults } = await render(published);
  const inDefaults = addressFollower(published, defaults);
  const base = dropped.reduce((files, { before, after }) => {
    const { present, text } = readField(defaults, inDefaults(before) ?? before);
    return present ? writeField(files, after, contentOf(text)) : files;
  }, sources.base);
  return { ...sources, base };
}
