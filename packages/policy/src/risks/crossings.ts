import { type Compute, groupBy, identityOf, stringAt } from '@veranda/krm';
import { type Deployer, type Placement, staysInCluster } from '@veranda/targets';
import type { Deployed, DeployedSide } from '../deployed';
import { strandedIn } from './hazards';
import type { Surveyed } from './moves';

interface Site {
  readonly placement: Placement | undefined;
  readonly deployers: readonly Deployer[];
}

/** The references of targets to what another of their cluster stops deploying. Only those that name it are built. */
export async function crossingsAmong(compute: Compute, surveyed: readonly Surveyed[]): Promise<Surveyed[]> {
  const losers = surveyed.filter(({ lost }) => lost.length > 0);
  const changed = surveyed.map(({ target }) => target);
  const isChanged = new Set(changed.map(({ name }) => name));
  const found: Surveyed[] = [];
  for (const [neighbours, same] of groupBy(losers, ({ target }) => target.neighbours)) {
    const wanted = [...new Map(same.flatMap(({ lost }) => lost).map((it) => [`${it.kind}/${it.name}`, it])).values()];
    const names = (text = ''): boolean => wanted.some(({ name }) => text.includes(name));
    const users = [
      ...surveyed.flatMap(({ target, needs }) =>
        wanted.some(({ name }) => needs.includes(name))
          ? { ...target, deployers: target.after.deployers, open: async () => target.after }
          : [],
      ),
      ...((await neighbours?.(wanted)) ?? []).filter(({ name }) => !isChanged.has(name)),
    ];
    if (users.length === 0) continue;
    const sites = await Promise.all(same.map(({ target }) => siteOf(target.placement, target.before)));
    for (const { open, ...user } of users) {
      const site = await siteOf(user.placement, user);
      const near = same.flatMap(({ target }, at) =>
        target.name !== user.name && mayShareCluster(sites[at] as Site, site)
          ? { target, site: sites[at] as Site }
          : [],
      );
      const side = near.length > 0 ? await open() : undefined;
      if (!side || !names(side.text)) continue;
      const others: { text: string; namespace: string }[] = [];
      // What one target loses, another may gain.
      for (const { target, come } of surveyed) {
        const gains = come.some((key) => names(key)) && (await siteOf(target.placement, target.after));
        if (gains && mayShareCluster(gains, site))
          others.push({ text: target.after.text ?? '', namespace: namespaceOf(gains) });
      }
      for (const { target, site: from } of near) {
        const namespace = namespaceOf(from);
        const stranded = await compute(strandedIn, {
          user: { text: side.text ?? '', namespace: namespaceOf(site) },
          before: { text: target.before.text ?? '', namespace },
          after: [{ text: target.after.text ?? '', namespace }, ...others],
          supplier: target.name,
          siteWords: user.siteWords ?? [],
        });
        const unchanged: Deployed = { ...user, before: side, after: side };
        found.push({ target: unchanged, found: stranded, gone: [], come: [], lost: [], needs: [], updatedKinds: [] });
      }
    }
  }
  return found;
}

async function siteOf(placement: Placement | undefined, { deployers }: Pick<DeployedSide, 'deployers'>): Promise<Site> {
  return { placement, deployers: (await deployers?.()) ?? [] };
}

/** By the objects that deploy them. Where one has none, the names of their folders tell. */
function mayShareCluster(a: Site, b: Site): boolean {
  if (a.deployers.length > 0 && b.deployers.length > 0)
    return a.deployers.some(({ cluster }) => b.deployers.some((it) => it.cluster === cluster));
  if (!a.placement || !b.placement) return true;
  return staysInCluster(a.placement, b.placement) || staysInCluster(b.placement, a.placement);
}

/** Where the resources that name no namespace go. Empty unless all that deploy them agree. */
function namespaceOf({ deployers }: Site): string {
  const [first = '', ...others] = deployers.map(({ object }) =>
    object.kind === 'HelmRelease'
      ? (stringAt(object, 'spec', 'targetNamespace') ?? identityOf(object).namespace)
      : stringAt(object, 'spec', 'destination', 'namespace'),
  );
  return others.every((it) => it === first) ? first : '';
}
