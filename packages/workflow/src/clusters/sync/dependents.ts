// One object of Flux or Argo CD may apply another, or the values that another substitutes. Git's files then reach it
// through the cluster, and the commit that it reports does not tell whether they have.
import { identityOf, isDataPath, listAt, stringAt, type Value, type ValueMap } from '@veranda/krm';
import { type Delivery, nameOf, valueSourcesOf } from '../tools/delivery';

/** Its own object and those that it takes values from, each as `Kind namespace/name`. */
export function objectsReadBy({ object, use }: Delivery): string[] {
  const sources = valueSourcesOf(use);
  return [object, ...sources.map((it) => named(stringAt(it, 'kind'), namespaceOf(object), it))];
}

/** It goes by words, and errs towards yes: a generator may make the object from any file that is no YAML. */
export function mayDefine(path: string, text: string, stub: Value): boolean {
  const { kind, name } = identityOf(stub);
  const holdsValues = kind === 'ConfigMap' || kind === 'Secret';
  if (!isDataPath(path)) return holdsValues;
  const isOfKind = new RegExp(`^["']?(kind["']?: *["']?${kind}\\b${holdsValues ? '|\\w+Generator' : '|patches'})`, 'm');
  return text.split(/^---/m).some((document) => document.includes(name) && isOfKind.test(document));
}

/** Flux then reconciles a commit only after the provider has applied that one. */
export function waitsFor({ object, use }: Delivery, provider: Delivery): boolean {
  if (use.by !== 'flux-kustomization' || provider.use.by !== 'flux-kustomization') return false;
  const sourceOf = (owner: string, { sourceRef }: ValueMap): string => named('', namespaceOf(owner), sourceRef);
  return (
    sourceOf(object, use.spec) === sourceOf(provider.object, provider.use.spec) &&
    listAt(use.spec, 'dependsOn').some((it) => named('Kustomization', namespaceOf(object), it) === provider.object)
  );
}

function named(kind: string | undefined, around: string, reference: Value | undefined): string {
  const [namespace = around, name = ''] = [stringAt(reference, 'namespace'), stringAt(reference, 'name')];
  return nameOf({ kind: kind ?? '', metadata: { namespace, name } });
}

export function namespaceOf(object: string): string {
  return object.slice(object.indexOf(' ') + 1, object.indexOf('/'));
}
