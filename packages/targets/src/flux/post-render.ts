import { filesFromTexts, listAt, mapAt, parseYaml, stringAt, stringifyYaml, type ValueMap } from '@veranda/krm';
import { treeOf } from '@veranda/kustomize';
import type { Builder } from '../builder';
import { joined } from '../output/output';
import { withCommonMetadata } from './common';

/** What a HelmRelease does to the output of its chart. */
export type PostRendering = {
  readonly renderers: ValueMap[];
  readonly metadata: ValueMap | null;
  readonly skipsHooks: boolean;
};

const FROM_CRDS = /^---\n# Source: [^/\n]+\/(charts\/[^/\n]+\/)*crds\//;
const HOOK = 'helm.sh/hook';
const PATCH_FIELDS = ['patch', 'target', 'options'];

/** Flux applies a chart's `crds` folder by itself, so no post-renderer sees that. */
export async function postRendered(
  builder: Builder,
  rendered: string,
  { renderers, metadata, skipsHooks }: PostRendering,
): Promise<string> {
  if (renderers.length === 0 && !metadata) return rendered;
  const parts = rendered.split(/^(?=---\n# Source: )/m);
  const passed = new Set(parts.filter((part) => FROM_CRDS.test(part) || (skipsHooks && isHook(part))));
  let text = parts.filter((part) => !passed.has(part)).join('');
  for (const renderer of renderers) text = await kustomized(builder, text, renderer);
  if (metadata) text = await builder.compute(withCommonMetadata, text, metadata);
  return joined([...passed, text].map((part) => ({ text: part.replace(/^---\n/, '') }))).text;
}

function isHook(text: string): boolean {
  return (
    text.includes(HOOK) &&
    parseYaml(text).parts.some(({ document }) => stringAt(document.value, 'metadata', 'annotations', HOOK))
  );
}

async function kustomized({ kustomize }: Builder, rendered: string, renderer: ValueMap): Promise<string> {
  // A patch of Flux's cannot name a file, and so cannot name an address. Kustomize takes a key in any case.
  const patches = listAt(renderer, 'patches').map((patch) =>
    Object.fromEntries(Object.entries(mapAt(patch) ?? {}).filter(([key]) => PATCH_FIELDS.includes(key))),
  );
  const kustomization = { resources: ['rendered.yaml'], patches, images: listAt(renderer, 'images') };
  const files = filesFromTexts({ 'kustomization.yaml': stringifyYaml(kustomization), 'rendered.yaml': rendered });
  return (await kustomize.build(treeOf(files), '')).text;
}
