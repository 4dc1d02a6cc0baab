// An apply removes only what its own tool applied before, so a dry run must stand in for that tool.
import { annotationOf, isMap, listAt, mapAt, stringAt, type Value, type ValueMap } from '@veranda/krm';
import type { Delivery } from '../tools/delivery';
import { LAST_APPLIED } from '../written-form';

export type Applier =
  { readonly side: 'server'; readonly manager: string } | { readonly side: 'client'; readonly lastApplied: ValueMap };

interface GitOpsTool {
  readonly name: Delivery['tool'];
  readonly manager: string;
  /** The labels and annotations that it adds to whatever it applies. */
  readonly marks: RegExp;
}

const GITOPS_TOOLS: readonly GitOpsTool[] = [
  { name: 'Flux', manager: 'kustomize-controller', marks: /^kustomize\.toolkit\.fluxcd\.io\/(name|namespace)$/ },
  {
    name: 'Config Sync',
    manager: 'configsync.gke.io',
    marks: /^(configsync|configmanagement)\.gke\.io\/|^app\.kubernetes\.io\/managed-by$/,
  },
  {
    name: 'Argo CD',
    manager: 'argocd-controller',
    marks: /^argocd\.argoproj\.io\/(tracking-id|installation-id|instance)$|^app\.kubernetes\.io\/instance$/,
  },
];
/** By which kpt, Config Sync and kubectl know what to prune, and what tools apply although Manifests leaves it out. */
const BOOKKEEPING_MARKS =
  /^config\.k8s\.io\/owning-inventory$|^applyset\.kubernetes\.io\/part-of$|^internal\.kpt\.dev\//;

export function toolOf(live: ValueMap): GitOpsTool | undefined {
  const managers = managedFieldsOf(live).map((entry) => stringAt(entry, 'manager'));
  const isTracked = annotationOf(live, 'argocd.argoproj.io/tracking-id') !== undefined;
  return GITOPS_TOOLS.find(({ name, manager }) => managers.includes(manager) || (isTracked && name === 'Argo CD'));
}

/** Undefined for an object that nothing has applied, such as one that `kubectl create` made. */
export function applierOf(live: ValueMap): Applier | undefined {
  // A controller that applies a field or two is not what deploys the object.
  const managers = managedFieldsOf(live)
    .filter((entry) => stringAt(entry, 'operation') === 'Apply')
    .sort((a, b) => JSON.stringify(b).length - JSON.stringify(a).length)
    .flatMap((entry) => stringAt(entry, 'manager') ?? []);
  const known = managers.find((name) => GITOPS_TOOLS.some(({ manager }) => manager === name));
  const lastApplied = known ? undefined : lastAppliedOf(live);
  if (lastApplied) return { side: 'client', lastApplied };
  const manager = known ?? managers[0];
  return manager === undefined ? undefined : { side: 'server', manager };
}

/** A resource as the live object's tool would send it, so that the tool's own marks do not look removed. */
export function withToolMarks(resource: ValueMap, live: ValueMap): ValueMap {
  const tool = toolOf(live);
  const metadata = { ...mapAt(resource, 'metadata') };
  for (const field of ['labels', 'annotations']) {
    const marks = Object.entries(mapAt(live, 'metadata', field) ?? {}).filter(
      ([key]) => BOOKKEEPING_MARKS.test(key) || tool?.marks.test(key),
    );
    if (marks.length > 0) metadata[field] = { ...Object.fromEntries(marks), ...mapAt(metadata, field) };
  }
  return { ...resource, metadata };
}

function managedFieldsOf(live: ValueMap): Value[] {
  return listAt(live, 'metadata', 'managedFields').filter((entry) => !stringAt(entry, 'subresource'));
}

function lastAppliedOf(live: ValueMap): ValueMap | undefined {
  try {
    const value: Value = JSON.parse(annotationOf(live, LAST_APPLIED) ?? 'null');
    return isMap(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
