import { identityOf, joinApiVersion, listAt, stringAt, type Value, type ValueMap } from '@veranda/krm';
import type { SourceUse } from '@veranda/targets';

export type Health = 'healthy' | 'progressing' | 'degraded' | 'suspended' | 'unknown';

/** An object that makes a cluster follow a folder in git, and what it says of that. */
export interface Delivery extends Report {
  readonly tool: 'Flux' | 'Argo CD' | 'Config Sync';
  /** `Kind namespace/name` */
  readonly object: string;
  readonly url: string;
  readonly ref: Ref;
  /** From the git root, without outer slashes. */
  readonly path: string;
  readonly use: SourceUse;
  /** Whether it deletes, without being asked, what git no longer has. */
  readonly prunes: boolean;
  /** The objects that it says it has applied, each with no more than its kind and name. */
  readonly inventory: readonly ValueMap[];
}

/** A `pin` is a tag, a range of tags or a commit. `either` is a name that only the repository can tell from a branch. */
export type Ref = { readonly is: 'default' } | { readonly is: 'branch' | 'pin' | 'either'; readonly name: string };

/** The tool's own word, which is about a commit, and never about the branch. */
export interface Report {
  /** `applied`: the cluster has `commit`, under the object's latest spec. `pending`: it does not, or not yet. */
  readonly state: 'applied' | 'pending' | 'suspended' | 'unknown';
  /** The one that it last applied, or else compared. */
  readonly commit: string;
  readonly health: Health;
  readonly message: string;
  /** Whether it has applied `commit` in full, and now goes over a commit again with the same spec. */
  readonly isRepeating?: boolean;
  /** Of its last attempt. With no `commit`, a newer one may not help. */
  readonly failure?: { readonly message: string; readonly commit?: string | undefined } | undefined;
}

export interface Tool {
  /** The collections that it is read from, as `plural.group`. */
  readonly needs: readonly string[];
  /** Those that it can do without. They follow the others in `lists`. */
  readonly wants?: readonly string[];
  deliveries(lists: readonly (readonly Value[])[]): Delivery[];
}

export const NOT_OBSERVED = 'It has not acted on its latest spec yet.';

/** For a name that may be written in full. */
export function refNamed(name: string): Ref {
  if (name === '' || name === 'HEAD') return { is: 'default' };
  const [, kind, short = name] = /^refs\/(heads|tags)\/(.*)$/.exec(name) ?? [];
  return { is: kind === 'heads' ? 'branch' : kind ? 'pin' : 'either', name: short };
}

export function conditionOf(object: Value | undefined, type: string): Value | undefined {
  return listAt(object, 'status', 'conditions').find((condition) => stringAt(condition, 'type') === type);
}

export function nameOf(object: Value): string {
  const { kind, namespace, name } = identityOf(object);
  return `${kind} ${namespace}/${name}`;
}

export function stubOf({
  group = '',
  version = '',
  kind = '',
  namespace = '',
  name = '',
}: Record<string, string | undefined>): ValueMap {
  return { apiVersion: joinApiVersion(group, version), kind, metadata: { namespace, name } };
}

/** The references to the ConfigMaps and Secrets that a Flux Kustomization substitutes from. */
export function valueSourcesOf(use: Delivery['use']): readonly Value[] {
  return use.by === 'flux-kustomization' ? listAt(use.spec, 'postBuild', 'substituteFrom') : [];
}
