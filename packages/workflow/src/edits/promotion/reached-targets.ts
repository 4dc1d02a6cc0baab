import { differingPaths } from '@veranda/store';
import { overridesIn, reachOf, type Target, withoutOverrides } from '@veranda/targets';
import type { Rival, RivalFinder } from '../../revisions/merges/rival-targets';
import { indexOf, type TargetDeps } from '../../targets/indexes';
import { type Environment, environmentKeyOf } from './environment';

/**
 * Finds the destination's targets that a promotion from `source` reaches. The states are the destination with the
 * source's files as they were and are, and with its own.
 */
export function targetsReachedFrom(source: Environment): RivalFinder {
  return async (deps, revision, states) => {
    const base = await indexOf(deps, revision, states.base);
    const upstream = await indexOf(deps, revision, states.upstream);
    const local = await indexOf(deps, revision, states.local);
    const changed = new Set([states.upstream, states.local].flatMap((side) => differingPaths(states.base, side)));
    const inLocal = new Map((await local.all()).map((target) => [target.name, target]));
    const shared = await overridesOf(deps, source);
    const rivals: Rival[] = [];
    for (const { target, before, after } of await reachOf(base, upstream)) {
      const own = inLocal.get(target.name);
      if (!before || !after || !own) continue;
      const inputs = new Set([before, after, own].flatMap((it) => it.inputs).filter((it) => changed.has(it)));
      rivals.push({
        name: target.name,
        path: target.path || '.',
        sides: { base: await withOnly(shared, before), upstream: await withOnly(shared, after), local: own },
        paths: revision.ownAmong(inputs, ...Object.values(states)),
      });
    }
    return rivals;
  };
}

async function overridesOf(deps: TargetDeps, { revision, snapshot, home }: Environment): Promise<Set<string>> {
  const all = await (await indexOf(deps, revision, snapshot)).all();
  const own = home ? all.filter((target) => environmentKeyOf(target) === environmentKeyOf(home)) : all;
  return new Set(own.flatMap(({ declaration }) => (declaration ? overridesIn(declaration.object) : [])));
}

/** What else its Flux or Argo CD object sets is the destination's own, so the source's files are built without that. */
async function withOnly(overrides: ReadonlySet<string>, target: Target): Promise<Target> {
  const object = target.declaration?.object;
  if (!object || overridesIn(object).every((it) => overrides.has(it))) return target;
  return (await target.redeclared?.(withoutOverrides(object, overrides))) ?? target;
}
