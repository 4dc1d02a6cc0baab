import { append, type Compute, groupBy, type ValueMap } from '@veranda/krm';
import { staysInCluster } from '@veranda/targets';
import type { Deployed, DeployedSide } from '../deployed';
import { namespaceOf } from '../redirections';
import { type Outputs, resourcesWithKeys, type Survey, takesNamespace } from './hazards';

export interface Surveyed extends Survey {
  readonly target: Deployed;
}

type Moves = Pick<Outputs, 'movedIn' | 'movedOut'>;

/** The resources that leave one target and turn up in another of the same cluster, for each target that has any. */
export async function movesAmong(compute: Compute, surveyed: readonly Surveyed[]): Promise<Map<Deployed, Moves>> {
  const gainers = new Map<string, Deployed[]>();
  for (const { target, come } of surveyed) for (const key of come) append(gainers, key, target);
  const [movedIn, movedOut] = [new Map<Deployed, ValueMap[]>(), new Map<Deployed, ValueMap[]>()];
  for (const { target: from, gone } of surveyed) {
    const offers = gone.flatMap((key) => (gainers.get(key) ?? []).map((to) => ({ key, to })));
    for (const [to, same] of groupBy(offers, (offer) => offer.to)) {
      if (!(await isSameCluster(from, to))) continue;
      const keys = same.map(({ key }) => key);
      const isApart = await areNamespacesApart(from, to);
      const movedOf = async (text = ''): Promise<ValueMap[]> =>
        (await compute(resourcesWithKeys, text, keys)).filter((it) => !isApart || !takesNamespace(it));
      for (const it of await movedOf(from.before.text)) append(movedIn, to, it);
      for (const it of await movedOf(to.after.text)) append(movedOut, from, it);
    }
  }
  return new Map(
    [...movedIn.keys(), ...movedOut.keys()].map((target) => [
      target,
      { movedIn: movedIn.get(target) ?? [], movedOut: movedOut.get(target) ?? [] },
    ]),
  );
}

/** By the objects that deploy them. Where there are none, the names of their folders tell. */
async function isSameCluster(from: Deployed, to: Deployed): Promise<boolean> {
  const [left, reached] = [(await from.before.deployers?.()) ?? [], (await to.after.deployers?.()) ?? []];
  if (left.length > 0) return left.every(({ cluster }) => reached.some((it) => it.cluster === cluster));
  return !from.placement || !to.placement || staysInCluster(from.placement, to.placement);
}

/** Whether Argo CD puts the resources that name no namespace into another one. */
async function areNamespacesApart(from: Deployed, to: Deployed): Promise<boolean> {
  const namespacesOf = async (side: DeployedSide): Promise<string[]> =>
    ((await side.deployers?.()) ?? []).map(namespaceOf);
  const [left, reached] = [await namespacesOf(from.before), await namespacesOf(to.after)];
  return (
    [left, reached].every((all) => all.length > 0 && !all.includes('')) && !left.some((it) => reached.includes(it))
  );
}
