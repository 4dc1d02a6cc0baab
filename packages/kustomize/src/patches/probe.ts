import {
  annotationOf,
  cloneValue,
  ensureMap,
  identityOf,
  isMap,
  LOCAL_CONFIG,
  listAt,
  mapAt,
  parseYaml,
  stringAt,
  stringifyYaml,
  UPSTREAM_IDENTIFIER,
  type ValueMap,
} from '@veranda/krm';
import type { Run } from '../program';
import type { Stage, Unit } from '../staging/stage';
import { entryOf, PATCH_FIELDS, type Patch } from './patch';

/** Where patches are applied: a kustomization, then the components through which it reaches them, if any. */
export interface Layer {
  readonly stage: Stage;
  readonly chain: readonly [Unit, ...Unit[]];
}

/** The resources at the moment when a patch is applied. */
export interface Scene {
  readonly targets: readonly ValueMap[];
  readonly others: readonly ValueMap[];
}

const MARK = 'veranda.dev/matched';
/** In characters. */
export const LONG_DOCUMENT = 16 * 1024;
const BEFORE_JSON_6902 = ['namespace', 'namePrefix', 'nameSuffix', 'labels', 'commonLabels', 'commonAnnotations'];
const AFTER_PATCHES = ['replicas', 'images', 'imageTags', 'replacements', 'transformers', 'validators'];

/**
 * Asks kustomize what a patch meets, by building up to it and marking what its target selects. So former names,
 * patterns and selectors all mean what they do in the real build. Undefined if the build fails before the patch.
 */
export async function sceneOf(layer: Layer, before: readonly Patch[], patch: Patch): Promise<Scene | undefined> {
  const marked = await buildUpTo(layer, before, patch, [transformerOf(markerFor(patch, MARK))]);
  // Without a target, matching nothing is an error.
  const { ok, text } = marked.ok ? marked : await buildUpTo(layer, before, patch, []);
  return ok ? layer.stage.compute(sceneIn, text) : undefined;
}

/** Reads a build in which a patch's targets are marked. A long bystander, such as a CRD, keeps only its identity. */
export function sceneIn(built: string): Scene {
  const scene: { targets: ValueMap[]; others: ValueMap[] } = { targets: [], others: [] };
  for (const { document } of parseYaml(built).parts) {
    const { value, text } = document;
    if (!isMap(value)) continue;
    const { apiVersion = null, kind = null, metadata = null } = value;
    if (annotationOf(value, MARK) !== undefined) scene.targets.push(unmarked(value));
    else scene.others.push(text.length < LONG_DOCUMENT ? value : { apiVersion, kind, metadata });
  }
  return scene;
}

/** Kustomize's complaint about a patch, if it has one. */
export async function errorOf(layer: Layer, before: readonly Patch[], patch: Patch): Promise<string | undefined> {
  const { ok, text } = await buildUpTo(layer, [...before, patch], patch, []);
  return ok ? undefined : text;
}

function buildUpTo(
  { stage, chain }: Layer,
  applied: readonly Patch[],
  at: Patch,
  transformers: string[],
): Promise<Run> {
  const kustomizations = stage.kustomizations();
  for (const [depth, { folder, value, components }] of chain.entries()) {
    const next = chain[depth + 1];
    const keepsNames = !next && at.field === 'patchesJson6902';
    const cut = without(value, [...PATCH_FIELDS, ...AFTER_PATCHES, ...(keepsNames ? [] : BEFORE_JSON_6902)]);
    if (next) cut.components = listAt(value, 'components').slice(0, components.indexOf(next) + 1);
    else {
      for (const field of PATCH_FIELDS) cut[field] = applied.filter((patch) => patch.field === field).map(entryOf);
      cut.transformers = transformers;
    }
    kustomizations.set(folder, cut);
  }
  // Both happen only at the end of a whole build: patches see neither.
  for (const [folder, value] of kustomizations) {
    const generatorOptions = { ...mapAt(value, 'generatorOptions'), disableNameSuffixHash: true };
    kustomizations.set(folder, { ...without(value, ['vars']), generatorOptions });
  }
  return stage.run(chain[0].folder, kustomizations);
}

/** An entry for `patches` that puts an annotation on all that a patch selects, and keeps those in the output. */
export function markerFor({ target, part: { document } }: Patch, annotation: string): ValueMap {
  const { kind, name, namespace } = identityOf(target ? undefined : document.value);
  const mark = {
    apiVersion: (!target && stringAt(document.value, 'apiVersion')) || '',
    kind: kind || 'Any',
    metadata: {
      name: name || 'any',
      ...(namespace && { namespace }),
      annotations: { [annotation]: 'yes', [LOCAL_CONFIG]: 'false' },
    },
  };
  return { patch: stringifyYaml(mark), ...(target && { target }) };
}

export function transformerOf(entry: ValueMap, name = 'mark'): string {
  return stringifyYaml({ apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name }, ...entry });
}

/** A resource without what Veranda and kpt wrote on it. */
export function unmarked(resource: ValueMap): ValueMap {
  const copy = cloneValue(resource);
  const metadata = ensureMap(copy, 'metadata');
  metadata.annotations = without(ensureMap(metadata, 'annotations'), [MARK, LOCAL_CONFIG, UPSTREAM_IDENTIFIER]);
  if (Object.keys(metadata.annotations).length === 0) delete metadata.annotations;
  return copy;
}

function without(map: ValueMap, keys: readonly string[]): ValueMap {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
}
