import type { Revision } from '@veranda/workflow';
import { GITOPS, type Replacement, replacing, type Teams } from './teams';

const BASE = 'apps/catalog/base/deployment.yaml';

const PROXY_FIRST: Replacement[] = [
  [BASE, 'catalog:1.8.2', 'catalog:1.9.0'],
  [
    BASE,
    '      containers:\n',
    `      containers:
        - name: proxy
          image: nginx:1.27-alpine
          resources:
            limits:
              memory: 64Mi
`,
  ],
];

const STAGING = 'apps/orders/overlays/staging/kustomization.yaml';
const NEW_ORDERS: Replacement[] = [
  [STAGING, 'replicas:', 'images:\n  - name: registry.example.com/shop/orders\n    newTag: 3.1.4\nreplicas:'],
];

/** A change to a base that still builds, but gives the proxy the memory that production patches in for the app. */
export async function playGitOpsStory(teams: Teams, branch: Revision): Promise<void> {
  // It then waits to be promoted to production.
  const staged = await teams.draft(`${GITOPS} . orders-3-1-4`, { type: 'copy', from: branch.id });
  await teams.publish(staged.including([STAGING]), 'Try orders 3.1.4 in staging', replacing(NEW_ORDERS));
  const draft = await teams.draft(`${GITOPS} . catalog-proxy`, { type: 'copy', from: branch.id });
  await teams.save(draft.including([BASE]), 'Put a proxy in front of the catalog', replacing(PROXY_FIRST));
}
