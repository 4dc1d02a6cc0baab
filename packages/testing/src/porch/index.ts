export type { Behaviour } from './behaviour';
export { hasPorchCluster, PorchCluster } from './porch-cluster';
export { apply, CONFIG_API, definitionOf, type Manifest, type Rule, type Tenant } from './tenant';
