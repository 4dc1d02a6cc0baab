import { fingerprint, identityOf, isScalar, type Value, type ValueMap } from '@veranda/krm';
import type { Finding } from './finding';

const MOST_CANDIDATES = 3;

/** The resources that a patch which matches nothing may have meant, likeliest first. */
export function candidatesFor({ patch, scene, memory }: Finding): ValueMap[] {
  const former = memory?.scene.targets[0];
  const { kind, name } = former || !patch.target ? identityOf(former ?? patch.part.document.value) : patch.target;
  const known = new Set(memory?.scene.others.map(keyOf));
  const traits = new Set([...leavesOf(former ?? patch.part.document.value ?? null, ''), ...wordsOf(String(name))]);
  const score = (resource: ValueMap): number => {
    const own = [...leavesOf(resource, ''), ...wordsOf(identityOf(resource).name)];
    // What stood beside the target before is not its new name.
    return own.filter((trait) => traits.has(trait)).length / own.length - Number(known.has(keyOf(resource)));
  };
  return (scene?.others ?? [])
    .filter((resource) => identityOf(resource).kind === kind || identityOf(resource).name === name)
    .map((resource) => ({ resource, rank: score(resource) + 2 * Number(identityOf(resource).kind === kind) }))
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MOST_CANDIDATES)
    .map(({ resource }) => resource);
}

function keyOf(resource: ValueMap): string {
  return fingerprint({ ...identityOf(resource) });
}

function wordsOf(name: string): string[] {
  return name.split(/[^a-z0-9]+/);
}

function leavesOf(value: Value, path: string): string[] {
  if (isScalar(value)) return [`${path}=${value}`];
  return Object.entries(value).flatMap(([key, child]) => leavesOf(child, `${path}/${Array.isArray(value) ? '' : key}`));
}
