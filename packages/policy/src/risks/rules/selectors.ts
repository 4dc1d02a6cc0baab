import {
  append,
  type FieldPath,
  identityLabel,
  identityOf,
  type LabelSelector,
  listAt,
  mapAt,
  selects,
  stringAt,
  type ValueMap,
} from '@veranda/krm';
import { podsOf } from '../pods';
import { type Hazard, type Rule, typeOf } from '../rule';

interface Selecting {
  readonly path: FieldPath;
  readonly what: 'pods' | 'Services';
}

const SELECTOR = ['spec', 'selector'];
const SELECTORS: ReadonlyMap<string, Selecting> = new Map([
  ['Service', { path: SELECTOR, what: 'pods' }],
  ['PodDisruptionBudget.policy', { path: SELECTOR, what: 'pods' }],
  ['NetworkPolicy.networking.k8s.io', { path: ['spec', 'podSelector'], what: 'pods' }],
  ['PodMonitor.monitoring.coreos.com', { path: SELECTOR, what: 'pods' }],
  ['ServiceMonitor.monitoring.coreos.com', { path: SELECTOR, what: 'Services' }],
]);

export const emptySelectors: Rule = ({ before, after, pairs }) => {
  const formerSelf = new Map(pairs.map((pair) => [pair.after, pair.before]));
  const [had, has] = [finderIn(before), finderIn(after)];
  return after.flatMap((resource): Hazard[] => {
    const selecting = SELECTORS.get(typeOf(resource));
    const old = formerSelf.has(resource) ? formerSelf.get(resource) : resource;
    if (!selecting || !old) return [];
    const selector = selectorOf(resource, selecting);
    // A selector without terms is for whatever there is.
    if (!selector || has(resource, selecting) || !had(old, selecting)) return [];
    const terms = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
    const quoted = terms.length > 0 ? ` (${terms.join(', ')})` : '';
    const message = `The selector of ${identityLabel(identityOf(resource))}${quoted} no longer finds any ${selecting.what} deployed with it.`;
    const [, hint] =
      Object.entries(selector.matchLabels ?? {}).find(
        ([key, it]) => selectorOf(old, selecting)?.matchLabels?.[key] !== it,
      ) ?? [];
    const content = mapAt(resource, ...selecting.path) ?? null;
    return [{ code: 'broken-reference', resource, path: selecting.path, message, content, hint }];
  });
};

function selectorOf(resource: ValueMap, { path }: Selecting): LabelSelector | undefined {
  const written = mapAt(resource, ...path);
  const matchLabels = textsIn(resource.kind === 'Service' ? written : mapAt(written, 'matchLabels'));
  const matchExpressions = listAt(written, 'matchExpressions').map((it) => ({
    key: stringAt(it, 'key') ?? '',
    operator: stringAt(it, 'operator') ?? '',
    values: listAt(it, 'values').map(String),
  }));
  return Object.keys(matchLabels).length + matchExpressions.length > 0 ? { matchLabels, matchExpressions } : undefined;
}

/** Controllers add these to their pods. */
const ADDED_LABELS =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(batch\.kubernetes\.io\/)?job-name|(rollouts-)?pod-template-hash)$/;

function finderIn(resources: readonly ValueMap[]): (from: ValueMap, selecting: Selecting) => boolean {
  const candidates = resources.flatMap((resource) => {
    const { namespace } = identityOf(resource);
    return typeOf(resource) === 'Service'
      ? { what: 'Services', namespace, labels: textsIn(mapAt(resource, 'metadata', 'labels')) }
      : podsOf(resource).map(({ labels }) => ({ what: 'pods', namespace, labels: textsIn(labels) }));
  });
  const byLabel = new Map<string, typeof candidates>();
  for (const candidate of candidates)
    for (const label of Object.entries(candidate.labels)) append(byLabel, label.join('='), candidate);
  return (from, selecting) => {
    const selector = selectorOf(from, selecting);
    const terms = Object.entries(selector?.matchLabels ?? {}).filter(([key]) => !ADDED_LABELS.test(key));
    const own = mapAt(from, 'spec', 'namespaceSelector') ? '' : identityOf(from).namespace;
    const [fewest = candidates] = terms
      .map((term) => byLabel.get(term.join('=')) ?? [])
      .sort((a, b) => a.length - b.length);
    const wanted = { ...selector, matchLabels: Object.fromEntries(terms) };
    return fewest.some(
      ({ what, namespace, labels }) =>
        what === selecting.what && (!own || !namespace || own === namespace) && selects(wanted, labels),
    );
  };
}

function textsIn(map: ValueMap = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, String(value)]));
}
