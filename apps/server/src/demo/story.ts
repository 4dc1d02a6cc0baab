import type { Revision } from '@veranda/workflow';
import { BLUEPRINTS, type Replacement, replacing, SITES, type Teams } from './teams';

const LISBON: Replacement[] = [
  ['setters.yaml', 'namespace: shop', 'namespace: shop-lisbon'],
  ['setters.yaml', 'shop.example.com', 'lisbon.shop.example.com'],
  ['setters.yaml', 'replicas: "2"', 'replicas: "4"'],
  ['deployment.yaml', 'memory: 256Mi', 'memory: 1Gi # the Lisbon catalogue is four times the usual size'],
  ['deployment.yaml', 'value: "60"', 'value: "15" # prices change often here'],
  ['deployment.yaml', 'value: en-GB', 'value: pt-PT'],
  ['proxy-config.yaml', 'proxy_read_timeout 30s', 'proxy_read_timeout 120s'],
];

const OSAKA: Replacement[] = [
  ['setters.yaml', 'namespace: shop', 'namespace: shop-osaka'],
  ['setters.yaml', 'shop.example.com', 'osaka.shop.example.com'],
  ['deployment.yaml', 'value: en-GB', 'value: ja-JP'],
];

const PAYMENTS: Replacement[] = [['quota.yaml', 'pods: "20"', 'pods: "30"']];

const MORE_QUOTA: Replacement[] = [
  ['quota.yaml', 'pods: "30"', 'pods: "60"'],
  ['quota.yaml', 'limits.memory: 16Gi', 'limits.memory: 48Gi'],
];

/** A few packages made by hand: an upgrade with conflicts, a clean one, and a proposal. */
export async function playStory(teams: Teams): Promise<void> {
  const blueprint = (name: string): Promise<Revision> =>
    teams.publish(teams.draft(`${BLUEPRINTS} ${name} first`, { type: 'init' }), 'First version', teams.filesOf(name));
  const site = (name: string, { id }: Revision, message: string, edits: Replacement[]): Promise<Revision> =>
    teams.publish(teams.draft(`${SITES} ${name} first`, { type: 'clone', from: id }), message, replacing(edits));

  const [storefront, tenant] = await Promise.all([
    blueprint('storefront'),
    blueprint('team-namespace'),
    blueprint('log-shipper'),
  ]);
  const [payments] = await Promise.all([
    site('payments', tenant, 'Give the payments team a namespace', PAYMENTS),
    site('lisbon/storefront', storefront, 'Size it for the Lisbon shop', LISBON),
    site('osaka/storefront', storefront, 'Set up the Osaka shop', OSAKA),
    teams.publish(
      teams.draft(`${BLUEPRINTS} storefront release-2-4`, { type: 'copy', from: storefront.id }),
      'Move to storefront 2.4, which needs more memory',
      teams.filesOf('storefront-update'),
    ),
  ]);
  await teams.propose(
    teams.draft(`${SITES} payments raise-quota`, { type: 'copy', from: payments.id }),
    'Room for the new settlement workers',
    replacing(MORE_QUOTA),
  );
}
