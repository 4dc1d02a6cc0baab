import { stringifyYaml } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import type { Variants } from '@veranda/workflow';
import { BLUEPRINTS, PLATFORM, type Replacement, replacing, STORES, type Teams } from './teams';

const CITIES = {
  americas: 'austin bogota chicago denver halifax lima montreal quito santiago seattle',
  asia: 'bangkok busan cebu hanoi jakarta kyoto mumbai penang seoul taipei',
  europe: 'bergen berlin dublin geneva krakow lyon madrid milan porto vienna',
};
const CANARIES = ['austin', 'busan', 'porto'];

/** The first two collide with the blueprint's next revision. The last has part of it already, and so stands out. */
const HAND_EDITS: readonly (readonly [stores: string, why: string, Replacement])[] = [
  [
    'berlin chicago jakarta madrid milan montreal mumbai seattle seoul',
    'More memory for a flagship store',
    ['deployment.yaml', 'memory: 256Mi', 'memory: 1Gi # a flagship store has forty tills'],
  ],
  [
    'bergen cebu halifax jakarta quito',
    'Sync less often over the satellite link',
    ['settings.yaml', 'SYNC_INTERVAL: 60s', 'SYNC_INTERVAL: 15m # the satellite link is metered'],
  ],
  ['geneva vienna', 'Print full receipts', ['settings.yaml', 'RECEIPT_FORMAT: short', 'RECEIPT_FORMAT: full']],
  ['lyon', 'Take 5.2 early, for its card reader fix', ['deployment.yaml', 'checkout:5.1.0', 'checkout:5.2.0']],
];

/** Thirty stores on the first revision of a blueprint whose second is waiting to be rolled out. */
export async function playFleetStory(teams: Teams, variants: Variants): Promise<void> {
  const first = await teams.publish(
    teams.draft(`${BLUEPRINTS} checkout first`, { type: 'init' }),
    'First version',
    teams.filesOf('checkout'),
  );
  await variants.apply({ yaml: setYaml() }, PLATFORM);
  const stores = (await variants.reconcile()).filter(({ status }) => status?.downstream.repo === STORES);
  await Promise.all([
    ...stores.map(({ name, error, status }) => {
      if (!status?.target) throw new Error(`The demo's ${name} was not made. ${error}`);
      const edits = HAND_EDITS.filter(([cities]) => cities.split(' ').includes(status.downstream.package));
      const message = edits.map(([, why]) => why).join('. ') || 'Open the store';
      return teams.publish(status.target, message, replacing(edits.map(([, , replacement]) => replacement)));
    }),
    teams.publish(
      teams.draft(`${BLUEPRINTS} checkout release-5-2`, { type: 'copy', from: first.id }),
      'Move to checkout 5.2, which needs more memory and syncs more often',
      teams.filesOf('checkout-update'),
    ),
  ]);
}

/** Removes the variants and sets that write to the demo's stores alone, whatever they are called by now. */
export async function removeFleet(variants: Variants, actor: Actor): Promise<void> {
  const members = [...(await variants.desired()).variants.values()];
  const keysOf = (some: typeof members): Set<string> => new Set(some.map(({ object }) => object.key));
  const elsewhere = keysOf(members.filter(({ spec }) => spec.downstream.repo !== STORES));
  const remove = [...keysOf(members)].filter((key) => !elsewhere.has(key));
  if (remove.length === 0) return;
  await variants.apply({ remove }, actor, (await variants.plan({ remove })).deletions);
}

function setYaml(): string {
  const targets = Object.entries(CITIES).flatMap(([region, cities]) =>
    ['canary', 'broad'].map((ring) => {
      const packageNames = cities.split(' ').filter((city) => CANARIES.includes(city) === (ring === 'canary'));
      return {
        repositories: [{ name: STORES, packageNames }],
        template: { deletionPolicy: 'orphan', labels: { region, ring } },
      };
    }),
  );
  return stringifyYaml({
    apiVersion: 'config.porch.kpt.dev/v1alpha2',
    kind: 'PackageVariantSet',
    metadata: { name: 'checkout' },
    spec: { upstream: { repo: BLUEPRINTS, package: 'checkout', revision: 1 }, targets },
  });
}
