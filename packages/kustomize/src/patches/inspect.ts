import { doubtfulPatches } from './census';
import { namesListItem } from './drift';
import { type Finding, judge, type Sighting } from './finding';
import type { Past } from './past';
import type { Patch } from './patch';
import { errorOf, sceneOf } from './probe';
import type { BuildFailure, PatchedLayer, Survey } from './survey';

export interface Inspection {
  /** How many overlays must build. */
  readonly overlays: number;
  /** How many patches they have, whether or not each has a finding. */
  readonly patchCount: number;
  readonly failures: readonly BuildFailure[];
  readonly findings: readonly Finding[];
  readonly notes: readonly string[];
}

/** Looking at a patch costs a build. For `conflicts`, one that can be seen to be sound without that has no finding. */
export type Scope = 'all' | 'conflicts';

/** A component's patch is applied once for each overlay. It need match in only one, but may fail or drift in none. */
const PRECEDENCE: readonly Finding['status'][] = ['failed', 'moved', 'applies', 'unchecked', 'unmatched'];

export async function inspect(found: Survey, past: Past, scope: Scope): Promise<Inspection> {
  const { staged, failures, sites } = found;
  const [builds, isWanted] = await Promise.all([
    Promise.all(staged.map(async (one) => ({ ...one, ...(await one.stage.run(one.unit.folder)) }))),
    scope === 'all' ? () => true : mayConflict(found, past),
  ]);
  const broken = builds.filter(({ ok }) => !ok);
  const judged = sites.map(async (layer) => {
    const isBroken = broken.some(({ stage }) => stage === layer.stage);
    const sightings = await (isBroken ? tryInTurn(layer) : lookAt(layer, layer.patches.filter(isWanted)));
    return Promise.all(
      sightings.map(async (seen) => judge(seen, needsPast(seen) ? await past.recall(layer, seen.patch) : [])),
    );
  });
  const findings = new Map<string, Finding>();
  for (const finding of (await Promise.all(judged)).flat()) {
    const rival = findings.get(finding.patch.id);
    const wins = !rival || PRECEDENCE.indexOf(finding.status) < PRECEDENCE.indexOf(rival.status);
    if (wins) findings.set(finding.patch.id, finding);
  }
  const failing = [...findings.values()].filter(({ error }) => error !== undefined);
  const explained = broken.map(({ overlay, stage, text }) => {
    const byPatch = failing.some(({ patch }) => stage.units.has(patch.unit.folder));
    return { overlay, code: 'build-failed', message: text, byPatch };
  });
  return {
    overlays: staged.length + failures.length,
    patchCount: new Set(sites.flatMap(({ patches }) => patches.map(({ id }) => id))).size,
    failures: [...failures, ...explained],
    findings: [...findings.values()],
    notes: [...past.notes],
  };
}

async function mayConflict(found: Survey, past: Past): Promise<(patch: Patch) => boolean> {
  const mayDrift = found.sites.some(({ patches }) => patches.some(namesListItem));
  const [doubtful, hasPast] = await Promise.all([doubtfulPatches(found), mayDrift && past.exists()]);
  return (patch) => doubtful.has(patch.id) || (hasPast && namesListItem(patch));
}

function lookAt(layer: PatchedLayer, patches: readonly Patch[]): Promise<Sighting[]> {
  const before = (patch: Patch): Patch[] => layer.patches.slice(0, layer.patches.indexOf(patch));
  return Promise.all(patches.map(async (patch) => ({ patch, scene: await sceneOf(layer, before(patch), patch) })));
}

/** Kustomize stops at the first failure. Leaving each failing patch out shows the rest too. */
async function tryInTurn(layer: PatchedLayer): Promise<Sighting[]> {
  const applied: Patch[] = [];
  const sightings: Sighting[] = [];
  for (const patch of layer.patches) {
    const scene = await sceneOf(layer, applied, patch);
    const error = scene && (await errorOf(layer, applied, patch));
    if (error === undefined) applied.push(patch);
    sightings.push({ patch, scene, error });
  }
  return sightings;
}

function needsPast({ patch, scene, error }: Sighting): boolean {
  return scene !== undefined && (error !== undefined || scene.targets.length === 0 || namesListItem(patch));
}
