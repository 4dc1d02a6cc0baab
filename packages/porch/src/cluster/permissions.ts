import { type Actor, describePermission, isAllowed, type KubeClient, type Permission } from '@veranda/store';
import { API_GROUP } from '@veranda/workflow';

const porch = (verb: string, resource: string, subresource?: string): Permission => ({
  verb,
  group: 'porch.kpt.dev',
  resource,
  subresource,
});
const config = (verb: string, resource: string): Permission => ({ verb, group: API_GROUP, resource });

const PUSH = porch('update', 'packagerevisionresources');

const NEEDS = {
  create: [porch('create', 'packagerevisions'), PUSH],
  save: [PUSH],
  propose: [porch('update', 'packagerevisions')],
  decide: [porch('update', 'packagerevisions', 'approval')],
  delete: [porch('delete', 'packagerevisions')],
  register: [config('create', 'repositories')],
  sync: [config('patch', 'repositories')],
  unregister: [config('delete', 'repositories')],
  variants: [config('create', 'packagevariants'), config('update', 'packagevariants')],
  sets: [config('create', 'packagevariantsets'), config('update', 'packagevariantsets')],
};

/** By action, why RBAC forbids it. The cluster enforces this itself; Veranda only says so beforehand. */
export type Denials = Partial<Record<keyof typeof NEEDS, string>>;

export async function readDenials(client: KubeClient, namespace: string, actor?: Actor): Promise<Denials> {
  const permissions = [...new Set(Object.values(NEEDS).flat())];
  const allowed = await Promise.all(permissions.map((permission) => isAllowed(client, namespace, permission, actor)));
  return Object.fromEntries(
    Object.entries(NEEDS).flatMap(([action, needs]) => {
      const lacking = needs.filter((need) => !allowed[permissions.indexOf(need)]).map(describePermission);
      const reason = `The cluster's RBAC does not let you ${lacking.join(' or ')} in the namespace ${namespace}.`;
      return lacking.length > 0 ? [[action, reason]] : [];
    }),
  );
}

export function denyAll(reason: string): Denials {
  return Object.fromEntries(Object.keys(NEEDS).map((action) => [action, reason]));
}
