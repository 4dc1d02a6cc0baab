import { fingerprint, formatPath, identityLabel, identityOf, isScalar, mapAt, type ValueMap } from '@veranda/krm';
import { digestOf } from '@veranda/store';
import type { Drift } from './drift';
import { type Blocker, pointerOf, type Trace, trace, withValue } from './json-patch';
import { driftsOf, type Memory } from './past';
import { operationsOf, type Patch } from './patch';
import type { Scene } from './probe';

/** What kustomize made of a patch. There is no scene if the build fails before it. */
export interface Sighting {
  readonly patch: Patch;
  readonly scene: Scene | undefined;
  readonly error?: string | undefined;
}

export interface Finding extends Sighting {
  readonly status: 'applies' | 'failed' | 'unmatched' | 'moved' | 'unchecked';
  readonly summary: string;
  /** The first operation that cannot be applied, and the resource as that operation meets it. */
  readonly blocked: (Blocker & { readonly resource: ValueMap }) | undefined;
  readonly drifts: readonly Drift[];
  readonly memory: Memory | undefined;
}

export function judge(sighting: Sighting, memories: readonly Memory[]): Finding {
  const { patch, scene, error } = sighting;
  const drifts = scene ? driftsOf(patch, scene, memories) : [];
  const blocked = error === undefined ? undefined : firstBlocker(sighting);
  const finding = (status: Finding['status'], summary: string): Finding => {
    return { ...sighting, status, summary, blocked, drifts, memory: memories[0] };
  };
  const { fault } = patch.part.document;
  if (!scene) return finding('unchecked', 'Not tried, because the build fails before it');
  if (fault && error !== undefined) return finding('failed', `It is not valid YAML: ${fault.message}`);
  if (!patch.target && operationsOf(patch)) return finding('failed', 'A JSON patch needs a `target`');
  if (scene.targets.length === 0) return finding('unmatched', `No resource matches ${aimOf(patch)}`);
  if (error !== undefined) return finding('failed', blocked ? describeBlocker(blocked) : error);
  if (drifts[0]) return finding('moved', describeDrift(drifts[0]));
  return finding(
    'applies',
    `Applies to ${scene.targets.slice(0, 3).map(labelOf).join(', ')}${scene.targets.length > 3 ? ' and more' : ''}`,
  );
}

export function isConflict({ status }: Finding): boolean {
  return status === 'failed' || status === 'unmatched' || status === 'moved';
}

/** Names this conflict of this patch, so that keeping it keeps no other. Undefined if the build fails on it. */
export function waiverNameOf(finding: Finding): string | undefined {
  const { patch, error, drifts } = finding;
  if (error !== undefined || !isConflict(finding)) return undefined;
  return `patch-${digestOf([patchKeyOf(patch), ...drifts.map(describeDrift)])}`;
}

/** Equal for a patch wherever it moves within its kustomization. */
export function patchKeyOf({ unit, part, target }: Patch): string {
  return digestOf([unit.written.file, fingerprint(part.document.value), fingerprint(target)]);
}

export function labelOf(resource: ValueMap): string {
  return identityLabel(identityOf(resource));
}

export function traceOn(patch: Patch, target: ValueMap): Trace {
  // Under `patches`, kustomize's own notes give every target a map of annotations.
  const path = ['metadata', 'annotations'];
  const lacks = patch.field === 'patches' && !mapAt(target, ...path) && patch.text.includes('/metadata/annotations/');
  return trace(lacks ? withValue(target, path, {}) : target, operationsOf(patch) ?? []);
}

function firstBlocker({ patch, scene }: Sighting): Finding['blocked'] {
  const blockers = (scene?.targets ?? []).flatMap((target) => {
    const { blocker, states } = traceOn(patch, target);
    return blocker ? [{ ...blocker, resource: states.at(-1) as ValueMap }] : [];
  });
  return blockers.sort((a, b) => a.operation - b.operation)[0];
}

function aimOf({ target, part }: Patch): string {
  const { kind, name, namespace } = identityOf(part.document.value);
  const { kind: targetKind, name: targetName, ...rest } = target ?? { kind, name, ...(namespace && { namespace }) };
  const title = [targetKind, targetName].filter(Boolean).join('/');
  const terms = Object.entries(rest).map(([key, value]) => `${key} \`${value}\``);
  return [title && `\`${title}\``, terms.join(', ')].filter(Boolean).join(' with ') || 'its target';
}

function describeBlocker({ resource, path, missing: [step], value }: NonNullable<Finding['blocked']>): string {
  const label = labelOf(resource);
  if (step !== undefined) return `${label} has no \`${step}\` at \`${pointerOf(path) || '/'}\``;
  return `The test of \`${pointerOf(path)}\` fails: ${label} has ${isScalar(value) ? `\`${value}\`` : 'another value'}`;
}

function describeDrift({ was, now }: Drift): string {
  const list = formatPath(was.path.slice(0, -1));
  return now.name === undefined
    ? `It changed \`${was.name}\`, which is no longer in \`${list}\``
    : `It changed \`${was.name}\` and now hits \`${now.name}\`, in \`${list}\``;
}
