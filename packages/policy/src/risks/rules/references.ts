import {
  type FieldPath,
  getField,
  identityKey,
  identityLabel,
  identityOf,
  listAt,
  mapAt,
  stringAt,
  type ValueMap,
} from '@veranda/krm';
import { withoutHash } from '@veranda/targets';
import type { Named } from '../../neighbours';
import { containersOf, entriesAt, type Located, podsOf } from '../pods';
import { type Hazard, type OutputChange, type Rule, typeOf } from '../rule';

interface Reference {
  readonly kind: string;
  readonly name: string;
  /** The entry of a ConfigMap or a Secret that it needs. */
  readonly key?: string | undefined;
  readonly namespace?: string | undefined;
  readonly path: FieldPath;
  /** The same for a reference that is pointed at another name. */
  readonly slot: string;
}

type Finder = (from: ValueMap, reference: Reference) => boolean;

const DATA_FIELDS = ['data', 'stringData', 'binaryData'];

/** What a controller makes of another resource: a Secret, and where its name is if that is not the resource's own. */
const SECRET_MAKERS: ReadonlyMap<string, readonly string[]> = new Map([
  ['ExternalSecret', ['spec', 'target', 'name']],
  ['SealedSecret', ['spec', 'template', 'metadata', 'name']],
  ['Certificate', ['spec', 'secretName']],
  ['VaultStaticSecret', ['spec', 'destination', 'name']],
  ['VaultDynamicSecret', ['spec', 'destination', 'name']],
  ['OnePasswordItem', ['metadata', 'name']],
]);

/** Only a reference that found something before counts, since much else lives in a cluster than one target shows. */
export const brokenReferences: Rule = ({ before, after, pairs }) => {
  const [had, has] = [finderIn(before), finderIn(after)];
  const formerSelf = new Map(pairs.map((pair) => [pair.after, pair.before]));
  return after.flatMap((resource) => {
    const lost = referencesIn(resource).filter((reference) => !has(resource, reference));
    const old = formerSelf.has(resource) ? formerSelf.get(resource) : resource;
    if (lost.length === 0) return [];
    const sound = new Set(old && referencesIn(old).flatMap((it) => (had(old, it) ? it.slot : [])));
    return lost.flatMap((reference): Hazard[] => {
      const wasThere = had(resource, reference);
      if (!sound.has(reference.slot) && !wasThere) return [];
      return [hazardOf(resource, reference, has, `is ${wasThere ? 'no longer' : 'not'} deployed with it`)];
    });
  });
};

const REFERRED_TO = ['ConfigMap', 'Secret', 'Service', 'PersistentVolumeClaim', 'ServiceAccount'];

/** What other targets may refer to, and will no longer find whole. None can know a name that ends in a hash. */
export function lostIn({ after, pairs }: OutputChange): Named[] {
  const has = finderIn(after);
  return pairs.flatMap(({ before }) => {
    if (!before) return [];
    const made = secretMadeBy(before);
    const { kind, name } = made ? { kind: 'Secret', name: made } : identityOf(before);
    if (!REFERRED_TO.includes(kind)) return [];
    const keys = made ? [] : DATA_FIELDS.flatMap((field) => Object.keys(mapAt(before, field) ?? {}));
    const isKept = [undefined, ...keys].every((key) => has(before, { kind, name, key, path: [], slot: '' }));
    return isKept || withoutHash(name) !== name ? [] : { kind, name };
  });
}

/** The names that a target refers to and does not deploy. */
export function neededBy(resources: readonly ValueMap[]): string[] {
  const has = finderIn(resources);
  return [...new Set(resources.flatMap((it) => referencesIn(it).flatMap((to) => (has(it, to) ? [] : to.name))))];
}

/** The references of one target that found something in another, the `supplier`, and find nothing now. */
export function strandedReferences(
  users: readonly ValueMap[],
  { before, after }: Pick<OutputChange, 'before' | 'after'>,
  supplier: string,
): Hazard[] {
  const [had, has] = [finderIn(before), finderIn([...after, ...users])];
  return users.flatMap((resource) =>
    referencesIn(resource)
      .filter((reference) => had(resource, reference) && !has(resource, reference))
      .map((reference) => hazardOf(resource, reference, has, `${supplier} no longer deploys`)),
  );
}

function hazardOf(resource: ValueMap, reference: Reference, has: Finder, clause: string): Hazard {
  const { kind, name, key, path } = reference;
  const lacksKey = has(resource, { ...reference, key: undefined });
  const what = lacksKey ? `the key ${key} of ${kind}/${name}` : `${kind}/${name}`;
  const message = `${identityLabel(identityOf(resource))} needs ${what}, which ${clause}.`;
  const content = [kind, withoutHash(name), lacksKey ? (key ?? '') : ''];
  return { code: 'broken-reference', resource, path, message, content, hint: lacksKey ? key : name };
}

function secretMadeBy(resource: ValueMap): string | undefined {
  const { kind, name } = identityOf(resource);
  const at = SECRET_MAKERS.get(kind);
  return at && (stringAt(resource, ...at) ?? name);
}

function finderIn(resources: readonly ValueMap[]): Finder {
  const byKey = new Map<string, ValueMap | 'made'>();
  for (const resource of resources) {
    const identity = identityOf(resource);
    const name = secretMadeBy(resource);
    if (name) byKey.set(identityKey({ ...identity, group: '', kind: 'Secret', name }), 'made');
    else if (!byKey.has(identityKey(identity))) byKey.set(identityKey(identity), resource);
  }
  return (from, { kind, name, key, namespace = identityOf(from).namespace }) => {
    // Whoever applies a resource without a namespace chooses one.
    const found = [namespace, '']
      .map((it) => byKey.get(identityKey({ group: '', kind, namespace: it, name })))
      .find(Boolean);
    if (!found || found === 'made' || key === undefined) return !!found;
    return DATA_FIELDS.some((field) => getField(found[field], key) !== undefined);
  };
}

function referencesIn(resource: ValueMap): Reference[] {
  const root: Located = { value: resource, path: [] };
  const ofPods = podsOf(resource).flatMap(podReferences);
  switch (typeOf(resource)) {
    case 'Ingress.networking.k8s.io':
      return [
        ...named('Service', root, 'spec.defaultBackend.service.name'),
        ...entriesAt(root, 'spec', 'rules')
          .flatMap((rule) => entriesAt(rule, 'http', 'paths'))
          .flatMap((path) => named('Service', path, 'backend.service.name')),
        ...entriesAt(root, 'spec', 'tls').flatMap((tls) => named('Secret', tls, 'secretName')),
      ];
    case 'HTTPRoute.gateway.networking.k8s.io':
    case 'GRPCRoute.gateway.networking.k8s.io':
      return entriesAt(root, 'spec', 'rules')
        .flatMap((rule) => entriesAt(rule, 'backendRefs'))
        .flatMap((backend) =>
          (backend.value.kind ?? 'Service') === 'Service' ? named('Service', backend, 'name') : [],
        );
    case 'Route.route.openshift.io':
      return named('Service', root, 'spec.to.name');
    case 'ValidatingWebhookConfiguration.admissionregistration.k8s.io':
    case 'MutatingWebhookConfiguration.admissionregistration.k8s.io':
      return entriesAt(root, 'webhooks').flatMap((hook) => named('Service', hook, 'clientConfig.service.name'));
    case 'APIService.apiregistration.k8s.io':
      return named('Service', root, 'spec.service.name');
    case 'HelmRelease.helm.toolkit.fluxcd.io':
    case 'Kustomization.kustomize.toolkit.fluxcd.io':
      return [
        ...entriesAt(root, 'spec', 'valuesFrom'),
        ...entriesAt(root, 'spec', 'postBuild', 'substituteFrom'),
      ].flatMap((entry) => named(String(entry.value.kind), entry, 'name'));
    case 'StatefulSet.apps':
      return [...ofPods, ...named('Service', root, 'spec.serviceName')];
    default:
      return ofPods;
  }
}

function podReferences(pod: Located): Reference[] {
  const ofVolume = (volume: Located): Reference[] => [
    ...named('ConfigMap', volume, 'configMap.name'),
    ...named('Secret', volume, 'secret.secretName'),
    ...named('Secret', volume, 'secret.name'),
    ...named('PersistentVolumeClaim', volume, 'persistentVolumeClaim.claimName'),
    ...entriesAt(volume, 'projected', 'sources').flatMap(ofVolume),
  ];
  const ofContainer = (container: Located): Reference[] =>
    [...entriesAt(container, 'env'), ...entriesAt(container, 'envFrom')].flatMap((entry) => [
      ...named('ConfigMap', entry, 'valueFrom.configMapKeyRef.name'),
      ...named('Secret', entry, 'valueFrom.secretKeyRef.name'),
      ...named('ConfigMap', entry, 'configMapRef.name'),
      ...named('Secret', entry, 'secretRef.name'),
    ]);
  return [
    ...entriesAt(pod, 'volumes').flatMap(ofVolume),
    ...containersOf(pod).flatMap(ofContainer),
    ...entriesAt(pod, 'imagePullSecrets').flatMap((entry) => named('Secret', entry, 'name')),
    ...named('ServiceAccount', pod, 'serviceAccountName').filter(({ name }) => name !== 'default'),
  ];
}

/** The reference whose name is in a field, with one more for each key that it needs. */
function named(kind: string, { value, path }: Located, field: string): Reference[] {
  const steps = field.split('.');
  const [name, holder] = [stringAt(value, ...steps), mapAt(value, ...steps.slice(0, -1))];
  // A variable that is not filled in may stand for any name.
  if (!name || name.includes('${') || holder?.optional === true) return [];
  // Entries of a list are known by their names, if they have any besides the one referred to.
  const entry = (steps.length > 1 && stringAt(value, 'name')) || path.at(-1);
  const slot = [kind, ...path.filter((step) => typeof step === 'string'), entry].join(' ');
  const keys = [holder, ...listAt(holder, 'items')].flatMap((it) => stringAt(it, 'key') ?? []);
  const namespace = stringAt(holder, 'namespace');
  return (keys.length > 0 ? keys : [undefined]).map((key) => ({
    kind,
    name,
    key,
    namespace,
    path: [...path, ...steps],
    slot,
  }));
}
