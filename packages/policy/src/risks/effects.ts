import { annotationOf, listAt, mapAt, stringAt, type Value, type ValueMap, valueAt } from '@veranda/krm';
import { automationOf, type Deployer } from '@veranda/targets';
import { deployerKey } from '../redirections';
import { type RiskCode, typeOf } from './rule';

// What Flux and Argo CD will do about a risk. The sentences name no object, so that they are the same at every site.

const KUSTOMIZATION = 'Kustomization.kustomize.toolkit.fluxcd.io';
const HELM_RELEASE = 'HelmRelease.helm.toolkit.fluxcd.io';

interface Subject {
  readonly code: RiskCode;
  /** Its kind and metadata are enough. */
  readonly resource: ValueMap;
}

/** A sentence for each object that deploys the target after the change, or did so before it. */
export function effectsOf(subject: Subject, before: readonly Deployer[], after: readonly Deployer[]): string[] {
  const staying = new Set(after.map(deployerKey));
  const gone = subject.code === 'removal' ? before.filter((it) => !staying.has(deployerKey(it))) : [];
  const effects = [...after.map((it) => onSync(subject, it.object)), ...gone.map((it) => onDeletion(subject, it))];
  return [...new Set(effects)];
}

/** Helm and Argo CD delete a hook and create it again. To a Flux Kustomization it is a resource like any other. */
export function isRunAsHook(resource: ValueMap, deployers: readonly Deployer[]): boolean {
  const isMarked = ['helm.sh/hook', 'argocd.argoproj.io/hook'].some((key) => annotationOf(resource, key));
  return isMarked && !deployers.some(({ object }) => typeOf(object) === KUSTOMIZATION);
}

/** Whether deleting a Flux or Argo CD object takes its resources along. */
export function deletesWhatItDeployed(object: ValueMap): boolean {
  const spec = mapAt(object, 'spec') ?? {};
  switch (typeOf(object)) {
    case KUSTOMIZATION: {
      const policy = spec.deletionPolicy ?? 'MirrorPrune';
      return spec.suspend !== true && (policy === 'MirrorPrune' ? spec.prune === true : policy !== 'Orphan');
    }
    case HELM_RELEASE:
      return spec.suspend !== true;
    case 'Application.argoproj.io':
      return hasFinalizer(object);
    case 'ApplicationSet.argoproj.io':
      return valueAt(spec, ['syncPolicy', 'preserveResourcesOnDeletion']) !== true || hasFinalizer(spec.template);
    default:
      return false;
  }
}

function hasFinalizer(application: Value | undefined): boolean {
  return listAt(application, 'metadata', 'finalizers').some((it) =>
    String(it).startsWith('resources-finalizer.argocd.argoproj.io'),
  );
}

function onSync(subject: Subject, object: ValueMap): string {
  const type = typeOf(object);
  if (type === 'ApplicationSet.argoproj.io')
    return 'Its ApplicationSet will delete it, and create one of another name.';
  if (type !== KUSTOMIZATION && type !== HELM_RELEASE) return byArgo(subject, object);
  const action = type === KUSTOMIZATION ? byKustomization(subject, object) : byHelmRelease(subject);
  return valueAt(object, ['spec', 'suspend']) === true
    ? `Flux does nothing while the ${object.kind} is suspended. Once resumed, it will ${action}.`
    : `Flux will ${action}.`;
}

/** Flux reads these from labels as well as annotations. */
function fluxSetting(resource: ValueMap, name: string): string | undefined {
  const key = `kustomize.toolkit.fluxcd.io/${name}`;
  return (annotationOf(resource, key) ?? stringAt(resource, 'metadata', 'labels', key))?.toLowerCase();
}

function isIgnoredByFlux(resource: ValueMap): boolean {
  return fluxSetting(resource, 'reconcile') === 'disabled' || fluxSetting(resource, 'ssa') === 'ignore';
}

function isKeptByFlux(resource: ValueMap): boolean {
  return fluxSetting(resource, 'prune') === 'disabled' || isIgnoredByFlux(resource);
}

function byKustomization({ code, resource }: Subject, object: ValueMap): string {
  if (code === 'removal') {
    if (isKeptByFlux(resource)) return 'orphan it, since it is marked not to be pruned';
    return valueAt(object, ['spec', 'prune']) === true ? 'prune it' : 'orphan it, since pruning is off';
  }
  if (isIgnoredByFlux(resource)) return 'leave it as it is, since it is marked to be ignored';
  if (code === 'removed-api') return 'fail, and apply no later change until that is fixed';
  if (fluxSetting(resource, 'ssa') === 'ifnotpresent') return 'apply it only where it does not exist yet';
  if (code !== 'immutable-field') return 'apply it';
  return valueAt(object, ['spec', 'force']) === true || fluxSetting(resource, 'force') === 'enabled'
    ? 'delete it and create it again, since force is on'
    : 'fail, and apply no later change until that is fixed';
}

function isKeptByHelm(resource: ValueMap): boolean {
  return annotationOf(resource, 'helm.sh/resource-policy') === 'keep';
}

/** Helm's `force` replaces a resource in place, which the API server refuses just the same. */
function byHelmRelease({ code, resource }: Subject): string {
  if (code === 'immutable-field' || code === 'removed-api') return 'fail to upgrade the release';
  if (code !== 'removal') return 'apply it with the release';
  if (isKeptByHelm(resource)) return 'orphan it, since its resource policy is keep';
  return resource.kind === 'CustomResourceDefinition'
    ? "delete it, unless it came from the chart's crds folder"
    : 'delete it as it upgrades the release';
}

/** A resource's own option wins over the Application's. */
function argoOption(resource: ValueMap, application: ValueMap | undefined, name: string): string | undefined {
  const own = annotationOf(resource, 'argocd.argoproj.io/sync-options')?.split(',') ?? [];
  const options = [...own, ...listAt(application, 'spec', 'syncPolicy', 'syncOptions')].map((it) => String(it).trim());
  return options.find((it) => it.startsWith(`${name}=`))?.slice(name.length + 1);
}

function byArgo({ code, resource }: Subject, application: ValueMap): string {
  const automated = automationOf(application);
  const option = (name: string): string | undefined => argoOption(resource, application, name);
  const will = (action: string): string =>
    automated ? `Argo CD will ${action}.` : `Argo CD does nothing until someone syncs. It will then ${action}.`;
  if (code === 'removal') {
    if (option('Prune') === 'false') return 'Argo CD will orphan it, since it has Prune=false.';
    const confirmed = option('Prune') === 'confirm' ? ' once someone confirms that' : '';
    if (!automated) return `Argo CD does nothing until someone syncs with pruning. It will then prune it${confirmed}.`;
    return will(automated.prune === true ? `prune it${confirmed}` : 'orphan it, until someone syncs with pruning');
  }
  if (code === 'immutable-field' && option('Force') === 'true')
    return will('delete it and create it again, since it has Force=true');
  return will(code === 'immutable-field' || code === 'removed-api' ? 'fail to sync' : 'apply it');
}

/** For a resource that goes with the object that deployed it. */
function onDeletion({ resource }: Subject, { object, set }: Deployer): string {
  const type = typeOf(object);
  const isFlux = type === KUSTOMIZATION || type === HELM_RELEASE;
  const deletion = isFlux ? undefined : argoOption(resource, object, 'Delete');
  // Argo CD never deletes a CRD along with an Application.
  const isKept =
    type === KUSTOMIZATION
      ? isKeptByFlux(resource)
      : isKeptByHelm(resource) || deletion === 'false' || (!isFlux && resource.kind === 'CustomResourceDefinition');
  const deletes = !isKept && [object, set].some((it) => it && deletesWhatItDeployed(it));
  const action = deletes ? `delete it${deletion === 'confirm' ? ' once someone confirms that' : ''}` : 'orphan it';
  return `Its ${object.kind} no longer deploys the target. If that is deleted, ${isFlux ? 'Flux' : 'Argo CD'} will ${action}.`;
}

/** For a target that no known object deploys. */
export function byAnyTool({ code, resource }: Subject): string {
  const lead = 'No Flux or Argo CD object is known to deploy it.';
  if (code === 'removal') {
    const isMarked =
      isKeptByFlux(resource) || isKeptByHelm(resource) || argoOption(resource, undefined, 'Prune') === 'false';
    return `${lead} A tool that prunes will delete it${isMarked ? ', unless it heeds the mark that says to keep it' : ''}.`;
  }
  if (code === 'immutable-field')
    return `${lead} The cluster will refuse the update, unless it is deleted and created again.`;
  return `${lead} ${code === 'removed-api' ? 'The cluster will refuse it.' : 'It takes effect when it is applied.'}`;
}
