import { sameValue } from '@veranda/krm';
import { differingPaths } from '@veranda/store';
import { filesKeyOf, overridesIn, reachOf, type Target, withoutOverrides } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import type { Rival, RivalFinder } from '../../revisions/merges/rival-targets';
import { indexOf, type TargetDeps } from '../../targets/indexes';
import { branchAround } from '../package-targets';
import { environmentKeyOf } from './environment';

/**
 * Finds the destination's targets that a change reaches, which comes from the target `home` of `source`, or from all of
 * it. The states are the destination with the source's files as they were and are, and with its own.
 */
export function targetsReachedFrom(source: Revision, home: Target | undefined): RivalFinder {
  return async (deps, revision, states) => {
    const base = await indexOf(deps, revision, states.base);
    const upstream = await indexOf(deps, revision, states.upstream);
    const local = await indexOf(deps, revision, states.local);
    const brought = differingPaths(states.base, states.upstream);
    const changed = new Set([...brought, ...differingPaths(states.base, states.local)]);
    const inLocal = new Map((await local.all()).map((target) => [target.name, target]));
    const shared = await overridesOf(deps, source, home);
    // What else its Flux or Argo CD object sets is the destination's own, so the source's files are built without that.
    const asInSource = async (target: Target): Promise<Target> => {
      const object = target.declaration?.object;
      const bare = object && withoutOverrides(object, shared, brought);
      return (bare && !sameValue(bare, object) && (await target.redeclared?.(bare))) || target;
    };
    const rivals: Rival[] = [];
    for (const { target, before, after } of await reachOf(base, upstream)) {
      const own = inLocal.get(target.name);
      if (!before || !after || !own) continue;
      const inputs = new Set([before, after, own].flatMap((it) => it.inputs).filter((it) => changed.has(it)));
      const isObjectBrought = !sameValue(before.declaration?.object, after.declaration?.object);
      rivals.push({
        name: target.name,
        path: target.path || '.',
        sides: isObjectBrought
          ? { base: before, upstream: after, local: own }
          : { base: await asInSource(before), upstream: await asInSource(after), local: own },
        paths: revision.ownAmong(inputs, ...Object.values(states)),
      });
    }
    return rivals;
  };
}

async function overridesOf(deps: TargetDeps, source: Revision, home: Target | undefined): Promise<Set<string>> {
  const all = await (await indexOf(deps, source, (await branchAround(source)).snapshot)).all();
  const own = all.filter((it) => !home || [environmentKeyOf(it), filesKeyOf(it)].includes(environmentKeyOf(home)));
  return new Set(own.flatMap(({ declaration }) => (declaration ? overridesIn(declaration.object) : [])));
}
