import {
  getField,
  groupBy,
  identityLabel,
  identityOf,
  isMap,
  listAt,
  mapAt,
  stringAt,
  type ValueMap,
} from '@veranda/krm';
import { describeGrants, type Grant, grantsOf, isGranted, isGrave } from '../grants';
import { type Hazard, inWords, type Rule } from '../rule';

const RBAC = 'rbac.authorization.k8s.io';

/** A role that a binding gives to one subject. */
interface Holding {
  readonly binding: ValueMap;
  readonly at: number;
  readonly subject: string;
  readonly role: string;
  /** The namespace in which it holds, or undefined for all. */
  readonly scope: string | undefined;
}

/** The roles and bindings of one side. */
class Access {
  readonly roles: ReadonlyMap<string, ValueMap>;
  readonly holdings: readonly Holding[];
  readonly byRole: ReadonlyMap<string, Holding[]>;
  readonly #bySubject: ReadonlyMap<string, Holding[]>;

  constructor(resources: readonly ValueMap[]) {
    const own = resources.filter((it) => identityOf(it).group === RBAC);
    this.roles = new Map(own.filter(isRole).map((role) => [keyOfRole(role), role]));
    this.holdings = own.flatMap(holdingsIn);
    this.byRole = groupBy(this.holdings, ({ role }) => role);
    this.#bySubject = groupBy(this.holdings, ({ subject }) => subject);
  }

  /** The roles that the same subject has here, in the same place or everywhere. */
  rolesLike({ subject, scope }: Holding): string[] {
    const held = (this.#bySubject.get(subject) ?? []).filter((it) => it.scope === undefined || it.scope === scope);
    return held.map(({ role }) => role);
  }

  /** Those of the grants that the subject does not have here. */
  lacks(holding: Holding, grants: readonly Grant[]): Grant[] {
    const keys = this.rolesLike(holding);
    if (keys.includes(clusterRole('cluster-admin'))) return [];
    const roles = keys.map((key) => this.roles.get(key)).filter(isMap);
    return grants.filter((grant) => !roles.some((role) => isGranted(grant, role)));
  }
}

/** Compares what each subject may do, so a role that is renamed, split or reordered is no risk. */
export const widerAccess: Rule = ({ before, after, pairs }) => {
  const changed = pairs.filter((pair) => identityOf(pair.after).group === RBAC);
  if (changed.length === 0) return [];
  const [was, now] = [new Access(before), new Access(after)];
  // Nearly every new target brings roles, and nobody takes it for a small change. So only the gravest of them count.
  const isNew = before.length === 0;
  const byBinding = groupBy(
    isNew ? now.holdings.filter((it) => isSweeping(it, now)) : now.holdings,
    ({ binding }) => binding,
  );
  return changed.flatMap(({ before: old, after: resource }) => {
    if (!resource || (isNew && isRole(resource))) return [];
    return isRole(resource) ? widerRole(old, resource, was, now) : newHoldings(byBinding.get(resource) ?? [], was, now);
  });
};

function widerRole(old: ValueMap | undefined, role: ValueMap, was: Access, now: Access): Hazard[] {
  const holders = now.byRole.get(keyOfRole(role)) ?? [];
  const joined = aggregatesOf(role).filter((name) => !aggregatesOf(old).includes(name));
  // A new role grants nothing by itself, and a new binding to it is a risk of its own.
  const isBoundAlready = holders.some((holding) => was.rolesLike(holding).includes(holding.role));
  if (!old && joined.length === 0 && !isBoundAlready) return [];
  const added = grantsOf(role).filter((grant) => joined.length > 0 || !old || !isGranted(grant, old));
  // With no binding in sight, it may well be bound elsewhere.
  const isOpen = holders.length === 0 || aggregatesOf(role).length > 0;
  const gained = isOpen ? added : [...new Set(holders.flatMap((holding) => was.lacks(holding, added)))];
  const [first] = gained;
  if (!first) return [];
  const label = identityLabel(identityOf(role));
  const lead =
    joined.length > 0 ? `${label} is aggregated into ${inWords(joined)}, and so allows` : `${label} now allows`;
  return [
    {
      code: 'wider-access',
      resource: role,
      path: ['rules', first.rule],
      message: `${lead} ${describeGrants(gained)}.`,
      content: [joined, gained.map(({ key }) => key).sort()],
      hint: old && grantsOf(old).some(({ resource }) => resource === first.resource) ? first.verb : first.resource,
    },
  ];
}

/** Each of Kubernetes' own roles holds those after it. */
const LADDER = ['cluster-admin', 'admin', 'edit', 'view'].map(clusterRole);

function newHoldings(holdings: readonly Holding[], was: Access, now: Access): Hazard[] {
  const gains = holdings.flatMap((holding) => {
    const enough = [holding.role, LADDER[0], ...LADDER.slice(0, LADDER.indexOf(holding.role) + 1)];
    if (was.rolesLike(holding).some((role) => enough.includes(role))) return [];
    const role = now.roles.get(holding.role);
    const grants = role && !role.aggregationRule ? was.lacks(holding, grantsOf(role)) : undefined;
    return grants?.length === 0 ? [] : { ...holding, grants };
  });
  const [first] = gains;
  if (!first) return [];
  const { binding, at, scope } = first;
  const grants = [...new Set(gains.flatMap((it) => it.grants ?? []))];
  const subjects = gains.map((it) => mapAt(binding, 'subjects', it.at) ?? {});
  const role = `${stringAt(binding, 'roleRef', 'kind')}/${stringAt(binding, 'roleRef', 'name')}`;
  const who = inWords(subjects.map(({ kind, name }) => `${kind}/${name}`));
  const where = scope === undefined ? ' in the whole cluster' : '';
  const what = grants.length > 0 ? `, which allows ${describeGrants(grants)}` : '';
  const named = subjects.map(({ kind = '', name = '', namespace = '' }) => [
    kind,
    name,
    namespace === scope ? '' : namespace,
  ]);
  return [
    {
      code: 'wider-access',
      resource: binding,
      path: ['subjects', at, 'name'],
      message: `${identityLabel(identityOf(binding))} gives ${who} ${role}${where}${what}.`,
      content: [role, named, grants.map(({ key }) => key).sort()],
      hint: stringAt(binding, ...(was.rolesLike(first).length > 0 ? ['roleRef'] : ['subjects', at]), 'name'),
    },
  ];
}

function isSweeping({ role, scope }: Holding, { roles }: Access): boolean {
  const known = roles.get(role);
  return scope === undefined && (known ? grantsOf(known).some(isGrave) : LADDER.slice(0, -1).includes(role));
}

function holdingsIn(binding: ValueMap): Holding[] {
  const { kind, namespace } = identityOf(binding);
  if (!kind.endsWith('RoleBinding')) return [];
  const name = stringAt(binding, 'roleRef', 'name') ?? '';
  const role = stringAt(binding, 'roleRef', 'kind') === 'Role' ? `Role ${namespace} ${name}` : clusterRole(name);
  return listAt(binding, 'subjects').map((subject, at) => {
    const home = getField(subject, 'kind') === 'ServiceAccount' ? (stringAt(subject, 'namespace') ?? namespace) : '';
    return {
      binding,
      at,
      subject: `${stringAt(subject, 'kind')} ${home} ${stringAt(subject, 'name')}`,
      role,
      scope: kind === 'RoleBinding' ? namespace : undefined,
    };
  });
}

function isRole({ kind }: ValueMap): boolean {
  return kind === 'Role' || kind === 'ClusterRole';
}

function clusterRole(name: string): string {
  return `ClusterRole ${name}`;
}

function keyOfRole(role: ValueMap): string {
  const { kind, namespace, name } = identityOf(role);
  return kind === 'Role' ? `Role ${namespace} ${name}` : clusterRole(name);
}

/** The roles that take in this one's rules, by the usual labels. */
function aggregatesOf(role: ValueMap | undefined): string[] {
  return Object.entries(mapAt(role, 'metadata', 'labels') ?? {}).flatMap(([key, value]) =>
    value === 'true' ? (/\/aggregate-to-(.+)$/.exec(key)?.[1] ?? []) : [],
  );
}
