export { describePermission, isAllowed, type Permission } from './access';
export { KeptList, type Reading } from './kept-list';
export { KubeClient, type KubeRequest, type KubeUser } from './kube-client';
export { hasStatus, KubeError } from './kube-error';
export { conditions, type KubeObject, kubeObject, listOf, pathTo } from './kube-object';
export { type Credentials, type KubeContext, listContexts } from './kubeconfig';
export { ClusterWideList, LiveList } from './live-list';
export { backoffMs, PROBE, type WatchEvent, WatchLoop } from './watch-loop';
