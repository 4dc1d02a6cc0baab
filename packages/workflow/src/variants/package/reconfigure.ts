import { type Files, sameFiles } from '@veranda/krm';
import { mergePackages } from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import { renderAsSite } from '../../merging/site-rendering';
import type { Variant } from '../desired/desired-state';
import { configure, managedValues } from './configure';

/**
 * A package under its variant as that is now, or undefined if it is so already. A package is rendered output, so a
 * function that is changed or dropped has left work behind; that work is undone wherever nobody has edited it since.
 */
export async function reconfigure(
  render: Renderer,
  files: Files,
  variant: Variant,
  upstream: Files,
): Promise<Files | undefined> {
  const configured = configure(files, variant, upstream);
  if (sameFiles(configured, files)) return undefined;
  // A function may rewrite what the variant supplies: once when the draft is written, and again when it is proposed.
  const present = managedValues(files, variant);
  const written = (await render(configured)).files;
  if (managedValues(written, variant) === present) return undefined;
  if (managedValues((await render(written)).files, variant) === present) return undefined;

  const [before, after] = await Promise.all([
    renderAsSite(render, upstream, files),
    renderAsSite(render, upstream, configured),
  ]);
  if (before.status !== 'clean' || sameFiles(before.files, after.files)) return configured;
  const { files: merged } = mergePackages({ base: before.files, upstream: after.files, local: configured });
  return configure(merged, variant, upstream);
}

/**
 * A reconfigured package with its new pipeline's work in place of the old one's, which a merge would take for hand
 * edits. An edit that was pushed and never rendered stays, so that the merge can ask about it.
 */
export async function withWorkRedone(render: Renderer, files: Files, reconfigured: Files): Promise<Files> {
  const [before, after] = await Promise.all([render(files), render(reconfigured)]);
  if (before.status === 'failed' || after.status === 'failed') return reconfigured;
  return mergePackages({ base: before.files, upstream: after.files, local: reconfigured }).files;
}
