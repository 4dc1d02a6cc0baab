import { fingerprint, groupBy, listAt, remembered, type ValueMap } from '@veranda/krm';
import { digestOf } from '@veranda/store';
import { inWords } from './rule';

/** One verb on one kind of resource, or on one URL. */
export interface Grant {
  readonly verb: string;
  /** Undefined for a URL. */
  readonly group: string | undefined;
  readonly resource: string;
  /** Empty for any. */
  readonly name: string;
  /** The position of its rule in the role. */
  readonly rule: number;
  readonly key: string;
}

/** A rule is the product of its lists. Past this, a role's further rules are compared as they are written. */
const MOST_GRANTS = 20_000;

export const grantsOf = remembered((role: ValueMap): readonly Grant[] => {
  let room = MOST_GRANTS;
  return listAt(role, 'rules').flatMap((written, rule): Grant[] => {
    const list = (field: string): string[] => listAt(written, field).map(String);
    const [verbs, groups, resources, urls] = [
      list('verbs'),
      list('apiGroups'),
      list('resources'),
      list('nonResourceURLs'),
    ];
    const names = list('resourceNames').length > 0 ? list('resourceNames') : [''];
    const grant = (verb: string, group: string | undefined, resource: string, name = ''): Grant => ({
      verb,
      group,
      resource,
      name,
      rule,
      key: keyOf(verb, group, resource, name),
    });
    const size = verbs.length * (groups.length * resources.length * names.length + urls.length);
    if (size > room) return [{ ...grant('much', '', 'resources'), key: digestOf([fingerprint(written)]) }];
    room -= size;
    return verbs.flatMap((verb) => [
      ...groups.flatMap((group) => resources.flatMap((it) => names.map((name) => grant(verb, group, it, name)))),
      ...urls.map((url) => grant(verb, undefined, url)),
    ]);
  });
});

const keysOf = remembered((role: ValueMap) => new Set(grantsOf(role).map(({ key }) => key)));

/** Whether a role allows it, in those words or through a wildcard. */
export function isGranted({ verb, group, resource, name, key }: Grant, role: ValueMap): boolean {
  const keys = keysOf(role);
  if (keys.has(key)) return true;
  const wider =
    group === undefined
      ? Array.from({ length: Math.min(resource.length, 256) + 1 }, (_, end) => `${resource.slice(0, end)}*`)
      : ['*', resource.replace(/^[^/]*\//, '*/')];
  return [verb, '*'].some((v) =>
    (group === undefined ? [group] : [group, '*']).some((g) =>
      [resource, ...wider].some((r) => keys.has(keyOf(v, g, r, name)) || keys.has(keyOf(v, g, r, ''))),
    ),
  );
}

function keyOf(verb: string, group: string | undefined, resource: string, name: string): string {
  return JSON.stringify([verb, group ?? null, resource, name]);
}

/** Whether it can be turned into any other right. */
export function isGrave({ verb, group, resource, name }: Grant): boolean {
  if (name !== '' || group === undefined) return false;
  const isCore = group === '' || group === '*';
  const opensAll = isCore && /^(\*|secrets|pods\/exec|nodes\/proxy)$/.test(resource);
  const managesRoles = verb === '*' && group === 'rbac.authorization.k8s.io';
  return opensAll || managesRoles || /^(escalate|bind|impersonate)$/.test(verb);
}

const MOST_CLAUSES = 3;
const MOST_VERBS = 12;
const MOST_THINGS = 6;

/** `get and list on secrets; create on pods/exec`, with the most dangerous first. */
export function describeGrants(grants: readonly Grant[]): string {
  const grave = grants.filter(isGrave);
  const all = groupBy([...grave, ...grants.filter((it) => !isGrave(it))], thingOf);
  // In a long list, the dangerous ones would be overlooked.
  const byThing = grave.length > 0 && all.size > MOST_THINGS ? groupBy(grave, thingOf) : all;
  const verbsOf = (same: readonly Grant[]): string =>
    inWords([...new Set(same.map(({ verb }) => (verb === '*' ? 'every verb' : verb)))], MOST_VERBS);
  const clauses = [...groupBy(byThing, ([, same]) => verbsOf(same))].map(
    ([verbs, things]) => `${verbs} on ${inWords(things.map(([thing]) => thing))}`,
  );
  const isCut = clauses.length > MOST_CLAUSES || byThing !== all;
  return [...clauses.slice(0, MOST_CLAUSES), ...(isCut ? ['and more'] : [])].join('; ');
}

function thingOf({ group, resource, name }: Grant): string {
  const all = group === '*' ? 'all resources' : `all resources of ${group || 'the core group'}`;
  const kind = resource === '*' && group !== undefined ? all : resource + (group && group !== '*' ? `.${group}` : '');
  return name ? `${kind} named ${name}` : kind;
}
