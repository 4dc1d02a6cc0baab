import { identityKey, identityOf } from '@veranda/krm';
import type { Deployer, Target, TargetChange, TargetIndex } from '@veranda/targets';

/** A target in one cluster, with the object that deploys it there. */
export interface DeployedTarget {
  readonly target: Target;
  readonly deployer: Deployer;
}

/** What a Flux or Argo CD object deployed, and what it deploys in its place. One of them may be nothing. */
export interface Redirection {
  readonly from: DeployedTarget | undefined;
  readonly to: DeployedTarget | undefined;
}

export interface States {
  readonly before: TargetIndex;
  readonly after: TargetIndex;
}

/**
 * An object may be pointed at another folder, be dropped, or gain its first patch. Its cluster then gets other resources,
 * although no target that is there on both sides differs.
 */
export async function redirectionsIn(states: States, changes: readonly TargetChange[]): Promise<Redirection[]> {
  const declares = ({ declaration, inputs }: Target): boolean =>
    !!declaration ||
    inputs.some((path) => [states.before, states.after].some((it) => it.layout.factsOf(path).declares));
  if (!changes.some(({ target }) => declares(target))) return [];
  const [was, now] = [await deployedTargetsIn(states.before), await deployedTargetsIn(states.after)];
  const reached = new Set([...now].flatMap(([key, it]) => (was.has(key) ? [] : it)));
  const { unread } = await states.after.declared();
  // What no longer builds may hide objects that are still there.
  const mayHide = changes.some(
    ({ isWorse, target }) => isWorse && (unread.has(target.name) || target.kind === 'argo-application-set'),
  );
  const departures = [...was].flatMap(([key, from]): Redirection[] => {
    if (now.has(key)) return [];
    const to = [...reached].find(({ deployer }) => deployerKey(deployer) === deployerKey(from.deployer));
    if (to) reached.delete(to);
    return to || !mayHide ? [{ from, to }] : [];
  });
  // Another object may take over what leaves, which is then no removal.
  const clusters = new Set(departures.map(({ from }) => from?.deployer.cluster));
  const arrivals = [...reached].filter(({ deployer }) => clusters.has(deployer.cluster));
  return [...departures, ...arrivals.map((to) => ({ from: undefined, to }))];
}

/** The same for one object in both states. */
export function deployerKey({ cluster, object }: Deployer): string {
  return `${cluster} ${identityKey(identityOf(object))}`;
}

async function deployedTargetsIn(index: TargetIndex): Promise<Map<string, DeployedTarget>> {
  const { deployers } = await index.declared();
  return new Map(
    (await index.all()).flatMap((target) =>
      (deployers.get(target.name) ?? []).map((deployer) => [
        `${deployer.cluster} ${target.name}`,
        { target, deployer },
      ]),
    ),
  );
}
