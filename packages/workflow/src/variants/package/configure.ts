import {
  annotationOf,
  baseNameOf,
  cloneValue,
  ensureMap,
  type Files,
  fingerprint,
  getField,
  listAt,
  mapAt,
  replaceResources,
  setField,
  stringAt,
  type Value,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import { editUnencrypted } from '../../files/edit-unencrypted';
import { INJECTED, kptfileOf, OWN_KEYS, OWNER, ownerOf } from '../../files/ownership';
import { findContext, withContext, withKptfile } from '../../files/package-files';
import type { Variant } from '../desired/desired-state';
import { STAGES } from '../objects/specs';
import { injectionPoints, recordInjections, replaceList, withInjections } from './injection';

/**
 * Applies a variant's context, functions and injections, and touches nothing else. What the variant once set and no
 * longer does goes back to how `upstream` has it.
 */
export function configure(files: Files, variant: Variant, upstream: Files): Files {
  const before = kptfileOf(files);
  // The upstream may be a variant's package itself, and what that variant did is then simply content.
  const former =
    ownerOf(before) === variant.name || ownerOf(before) !== ownerOf(kptfileOf(upstream)) ? ownerOf(before) : undefined;
  const formerKeys = (former && before.metadata?.annotations?.[OWN_KEYS]?.split(',')) || [];
  const filled = withInjections(withOwnContext(files, variant, formerKeys, upstream), variant, upstream);
  return withKptfile(filled, (kptfile) => {
    const annotations = ensureMap(kptfile, 'metadata', 'annotations');
    annotations[OWNER] = variant.name;
    const keys = ownKeys(variant);
    if (keys.length > 0) annotations[OWN_KEYS] = keys.join(',');
    else delete annotations[OWN_KEYS];
    setFunctions(kptfile, variant, former);
    recordInjections(kptfile, injectionPoints(filled), variant);
  });
}

/** Equal for two packages in which all that a variant looks after is the same. */
export function managedValues(files: Files, variant: Variant): string {
  const { metadata, pipeline, info, status } = kptfileOf(files);
  const data = mapAt(findContext(files)?.value, 'data');
  return JSON.stringify([
    [OWNER, OWN_KEYS].map((key) => metadata?.annotations?.[key]),
    [pipeline, info?.readinessGates, status?.conditions],
    ownKeys(variant).map((key) => fingerprint(getField(data, key))),
    injectionPoints(files).map(({ value, field }) => [annotationOf(value, INJECTED), fingerprint(value[field])]),
  ]);
}

function ownKeys({ spec: { packageContext: { data = {}, removeKeys = [] } = {} } }: Variant): string[] {
  return [...new Set([...Object.keys(data), ...removeKeys])].sort();
}

function withOwnContext(files: Files, variant: Variant, formerKeys: readonly string[], upstream: Files): Files {
  const { data = {}, removeKeys = [] } = variant.spec.packageContext ?? {};
  if (formerKeys.length === 0 && ownKeys(variant).length === 0) return files;
  const needsContext = !findContext(files) && Object.keys(data).length > 0;
  const whole = needsContext ? withContext(files, { name: baseNameOf(variant.spec.downstream.package) }) : files;
  const context = findContext(whole);
  if (!context && !needsContext) return files;
  if (!context) {
    throw new VerandaError(
      'invalid',
      'bad-context',
      'package-context.yaml holds no ConfigMap named kptfile.kpt.dev, so the context cannot be set. Fix that file.',
    );
  }
  const value = cloneValue(context.value);
  const values = ensureMap(value, 'data');
  const originals = mapAt(findContext(upstream)?.value, 'data');
  for (const key of formerKeys) {
    const original = getField(originals, key);
    if (original === undefined) delete values[key];
    else setField(values, key, original);
  }
  for (const [key, text] of Object.entries(data)) setField(values, key, text);
  for (const key of removeKeys) delete values[key];
  return replaceResources(whole, [[context, editUnencrypted(context, value, 'setting the context')]]);
}

/** The variant's functions come first, named as Porch names them. */
function setFunctions(kptfile: ValueMap, { name, spec }: Variant, former: string | undefined): void {
  const isOwn = (step: Value): boolean => {
    const owner = /^PackageVariant\.(.+)\.[^.]*\.\d+$/.exec(stringAt(step, 'name') ?? '')?.[1];
    return owner !== undefined && (owner === name || owner === former);
  };
  for (const stage of STAGES) {
    const own = (spec.pipeline?.[stage] ?? []).map(
      (step, index) => ({ ...step, name: `PackageVariant.${name}.${step.name ?? ''}.${index}` }) as unknown as ValueMap,
    );
    replaceList(kptfile, 'pipeline', stage, [
      ...own,
      ...listAt(kptfile, 'pipeline', stage).filter((step) => !isOwn(step)),
    ]);
  }
}
