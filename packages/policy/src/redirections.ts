import { identityKey, identityOf, stringAt } from '@veranda/krm';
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
  /** For one that goes on in another namespace, which is an arrival of its own: the object as it is now. */
  readonly stays?: Deployer | undefined;
}

export interface States {
  readonly before: TargetIndex;
  readonly after: TargetIndex;
}

/**
 * An object may be pointed at another folder or namespace, be dropped, or gain its first patch. Its cluster then gets other resources,
 * although no target that is there on both sides differs.
 */
export async function redirectionsIn(states: States, changes: readonly TargetChange[]): Promise<Redirection[]> {
  if (!changesObjects(states, changes)) return [];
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
    const namespaces = new Set([from, to].map((it) => it && namespaceOf(it.deployer)));
    if (to && namespaces.size > 1 && !namespaces.has('')) return [{ from, to: undefined, stays: to.deployer }];
    if (to) reached.delete(to);
    return to || !mayHide ? [{ from, to }] : [];
  });
  // Another object may take over what leaves, which is then no removal.
  const clusters = new Set(departures.map(({ from }) => from?.deployer.cluster));
  const arrivals = [...reached].filter(({ deployer }) => clusters.has(deployer.cluster));
  return [...departures, ...arrivals.map((to) => ({ from: undefined, to }))];
}

/** The Applications that a set now gives other names. It deletes each, and what that deployed, and creates another. */
export async function renamedApplicationsIn(
  states: States,
  changes: readonly TargetChange[],
): Promise<DeployedTarget[]> {
  if (!changesObjects(states, changes)) return [];
  const [was, now] = [await deployedTargetsIn(states.before), await deployedTargetsIn(states.after)];
  const staying = new Set([...(await states.after.declared()).deployers.values()].flat().map(deployerKey));
  return [...was].flatMap(([key, it]) =>
    it.deployer.set && now.has(key) && !staying.has(deployerKey(it.deployer)) ? it : [],
  );
}

function changesObjects(states: States, changes: readonly TargetChange[]): boolean {
  const declares = ({ declaration, inputs }: Target): boolean =>
    !!declaration ||
    inputs.some((path) => [states.before, states.after].some((it) => it.layout.factsOf(path).declares));
  return changes.some(({ target }) => declares(target));
}

/** Where Argo CD puts the resources that name no namespace. Empty for Flux, whose builds name theirs. */
export function namespaceOf({ object }: Deployer): string {
  return stringAt(object, 'spec', 'destination', 'namespace') ?? '';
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
        `${deployer.cluster} ${namespaceOf(deployer)} ${target.name}`,
        { target, deployer },
      ]),
    ),
  );
}
