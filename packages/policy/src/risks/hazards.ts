import {
  currentGroup,
  type FieldPath,
  fingerprint,
  groupBy,
  identityKey,
  identityOf,
  isClusterScoped,
  isMap,
  mapAt,
  sameValue,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { builtResources } from '@veranda/render';
import { digestOf } from '@veranda/store';
import { coreOf } from '@veranda/targets';
import type { Named } from '../neighbours';
import { type Hazard, inWords, type OutputChange, type Pair, type RiskCode, type Rule, typeOf } from './rule';
import { widerAccess } from './rules/access';
import { immutableFields } from './rules/immutable';
import { laxerNamespaces, newPrivileges } from './rules/privilege';
import { brokenReferences, lostIn, neededBy, strandedReferences } from './rules/references';
import { removals } from './rules/removals';
import { removedApis } from './rules/removed-apis';
import { scalingToZero } from './rules/scaling';
import { emptySelectors } from './rules/selectors';
import { transitionRules } from './rules/transitions';
import { versionSteps } from './rules/versions';

/** To add a rule, write its module and name it here. The gravest come first. */
const RULES: readonly Rule[] = [
  removals,
  immutableFields,
  transitionRules,
  removedApis,
  scalingToZero,
  brokenReferences,
  emptySelectors,
  newPrivileges,
  laxerNamespaces,
  widerAccess,
  versionSteps,
];

/** One target's output before and after a change. */
export interface Outputs extends Pick<OutputChange, 'kubernetesMinor' | 'schemas'> {
  readonly before: string;
  readonly after: string;
  readonly siteWords: readonly string[];
  /** The namespace of the resources that name none, or empty if that is not known. */
  readonly namespace: string;
  /** Whether a resource may be missing only because the build could not make it. */
  readonly mayLack: boolean;
  /** What has come from other targets of its cluster, as it was there. */
  readonly movedIn: readonly ValueMap[];
  /** What has gone to them, as it is there. */
  readonly movedOut: readonly ValueMap[];
}

/** A hazard, as it leaves a worker. */
export interface Found {
  readonly id: string;
  readonly code: RiskCode;
  readonly rank: number;
  readonly message: string;
  readonly resource: ValueMap;
  readonly path: FieldPath;
  readonly hint: string | undefined;
  readonly standsAlone: boolean;
}

export interface Survey {
  readonly found: readonly Found[];
  /** The keys of the resources that the target loses and gains. */
  readonly gone: readonly string[];
  readonly come: readonly string[];
  /** What it stops offering to other targets, and the names that it needs of them. */
  readonly lost: readonly Named[];
  readonly needs: readonly string[];
  /** The kinds of the resources that it updates, as `apiVersion kind`. */
  readonly updatedKinds: readonly string[];
}

export function hazardsIn({ siteWords, namespace, mayLack, movedIn, movedOut, ...outputs }: Outputs): Survey {
  const placed = (resources: readonly ValueMap[]): Map<string, ValueMap> =>
    byKey(resources.map((resource) => inNamespace(resource, namespace)));
  const was = placed([...movedIn, ...builtResources(outputs.before)]);
  const now = placed([...movedOut, ...builtResources(outputs.after)]);
  const left = placed(movedOut);
  if (mayLack) for (const [key, resource] of was) if (!now.has(key)) now.set(key, resource);
  const pairs = [...new Set([...now.keys(), ...was.keys()])].flatMap((key): Pair[] => {
    const [before, after] = [was.get(key), now.get(key)];
    // What has moved is judged where it arrives.
    return left.has(key) || sameValue(before, after) ? [] : [{ before, after }];
  });
  const change = { ...outputs, before: [...was.values()], after: [...now.values()], pairs };
  const found = RULES.flatMap((rule, rank) =>
    rule(change).flatMap((hazard) => (left.has(keyOf(hazard.resource)) ? [] : foundOf(hazard, rank, siteWords))),
  );
  const updated = pairs.flatMap(({ before, after }) => (before && after ? `${after.apiVersion} ${after.kind}` : []));
  return {
    found: [...groupBy(found, ({ id, message }) => `${id} ${message}`).values()].flatMap(acrossNamespaces),
    gone: [...was.keys()].filter((key) => !now.has(key)),
    come: [...now.keys()].filter((key) => !was.has(key)),
    lost: lostIn(change),
    needs: neededBy(change.after),
    updatedKinds: [...new Set(updated)],
  };
}

interface Output {
  readonly text: string;
  readonly namespace: string;
}

/** A target's output, and that of a supplier in its cluster before and after a change. */
interface Supply {
  readonly user: Output;
  readonly before: Output;
  /** With those of the targets that may have taken something over. */
  readonly after: readonly Output[];
  readonly supplier: string;
  readonly siteWords: readonly string[];
}

export function strandedIn({ user, before, after, supplier, siteWords }: Supply): Found[] {
  const read = ({ text, namespace }: Output): ValueMap[] =>
    builtResources(text).map((it) => inNamespace(it, namespace));
  return strandedReferences(read(user), { before: read(before), after: after.flatMap(read) }, supplier).map((hazard) =>
    foundOf(hazard, RULES.indexOf(brokenReferences), siteWords),
  );
}

function foundOf(hazard: Hazard, rank: number, siteWords: readonly string[]): Found {
  const { code, message, resource, path, hint, standsAlone = false } = hazard;
  return { id: idOf(hazard, siteWords), code, rank, message, resource, path, hint, standsAlone };
}

/** Resources of one name in several namespaces share a risk, which must then say that there are several. */
function acrossNamespaces(same: readonly Found[]): Found[] {
  const namespaces = [...new Set(same.map(({ resource }) => identityOf(resource).namespace))].filter(Boolean);
  const where = namespaces.length > 1 ? ` This is in the namespaces ${inWords(namespaces)}.` : '';
  return same.slice(0, 1).map((it) => ({ ...it, message: it.message + where }));
}

/** Whether it is left to a tool to give it a namespace. */
export function takesNamespace(resource: ValueMap): boolean {
  const { namespace, kind } = identityOf(resource);
  return !namespace && !isClusterScoped(String(resource.apiVersion), kind);
}

function inNamespace(resource: ValueMap, namespace: string): ValueMap {
  if (!namespace || !takesNamespace(resource)) return resource;
  return { ...resource, metadata: { ...mapAt(resource, 'metadata'), namespace } };
}

export function resourcesWithKeys(text: string, keys: readonly string[]): ValueMap[] {
  const all = byKey(builtResources(text));
  return keys.map((key) => all.get(key)).filter(isMap);
}

function byKey(resources: readonly ValueMap[]): Map<string, ValueMap> {
  return new Map(resources.map((resource) => [keyOf(resource), resource]));
}

/** The same for one object of a cluster, however it is written. */
function keyOf(resource: ValueMap): string {
  const identity = identityOf(resource);
  const namespace = isClusterScoped(String(resource.apiVersion), identity.kind) ? '' : identity.namespace;
  return identityKey({ ...identity, namespace, group: currentGroup(identity.group, identity.kind) });
}

function idOf({ code, resource, content, standsAlone }: Hazard, siteWords: readonly string[]): string {
  const names = siteWords.toSorted((a, b) => b.length - a.length).map((word) => word.replace(/\W/g, '\\$&'));
  const whole = new RegExp(`(?<![\\w.])(?:${names.join('|') || '(?!)'})(?![\\w.])`, 'g');
  const plain = (value: Value): Value => {
    if (Array.isArray(value)) return value.map(plain);
    if (isMap(value))
      return Object.entries(value)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, it]) => [key, plain(it)]);
    return typeof value === 'string' ? coreOf(value.replace(whole, ''), siteWords).split('-').filter(Boolean) : value;
  };
  const what = standsAlone ? content : [typeOf(resource), plain([identityOf(resource).name, content])];
  return `${code}-${digestOf([fingerprint(what)]).slice(0, 12)}`;
}
