import { type CelValue, type PlainMap, Unknown } from '@veranda/cel';
import {
  append,
  groupBy,
  identityKey,
  identityOf,
  mapAt,
  once,
  remembered,
  stringAt,
  type ValueMap,
} from '@veranda/krm';
import type { Kind } from './kinds';
import { labelsMatch, labelsOf } from './selectors';
import { podOf, type Subject, subjectOf, templatePathOf } from './subjects';

export const NAME_LABEL = 'kubernetes.io/metadata.name';

/** The other objects of the cluster, as far as they are known. Of two with one name, the earlier counts. */
export class Surroundings {
  private readonly byKind = once(() => {
    const groups = new Map<string, ValueMap[]>();
    for (const [first] of groupBy(this.objects, (object) => identityKey(identityOf(object))).values()) {
      const { group, kind, name } = identityOf(first);
      if (first) for (const key of [`${group}/${kind}`, `${group}/${kind}/${name}`]) append(groups, key, first);
    }
    return groups;
  });

  constructor(
    private readonly objects: readonly ValueMap[],
    readonly kindOf: (resource: ValueMap) => Kind,
    private readonly isPartial: boolean,
  ) {}

  readonly subjectOf = remembered(
    (resource: ValueMap): Subject => subjectOf(resource, this.kindOf(resource), this.isPartial),
  );

  /** The pod that a workload makes, if it is one. */
  readonly podsOf = remembered((resource: ValueMap): Subject[] => {
    const path = templatePathOf(resource);
    const pod = path && podOf(resource, path);
    return pod ? [this.subjectOf(pod)] : [];
  });

  /** Of a Namespace that is not among the objects, only the name is known. */
  namespace(name: string | Unknown): { readonly object: CelValue; readonly missing?: Unknown } {
    if (name instanceof Unknown) return { object: name, missing: name };
    if (name === '') return { object: null };
    const [found] = this.byKind().get(`/Namespace/${name}`) ?? [];
    if (found) return { object: this.subjectOf(found).value() };
    const missing = new Unknown(`it depends on the Namespace ${name}, which is not among the resources`);
    const perhaps = new Unknown(missing.message, true);
    return {
      object: { metadata: { name, labels: missing, annotations: perhaps }, spec: missing, status: missing },
      missing,
    };
  }

  /** The parameters for a resource in `namespace`, or what is wrong with the binding. */
  params(
    paramKind: ValueMap | undefined,
    ref: ValueMap | undefined,
    namespace: string | Unknown,
  ): (PlainMap | Unknown | null)[] | string {
    if (!paramKind || !ref) return [null];
    const { group, kind, isClusterScoped } = this.kindOf(paramKind);
    const [name, given] = [stringAt(ref, 'name'), stringAt(ref, 'namespace')];
    const sought = given || namespace;
    if (isClusterScoped && given) return 'paramRef.namespace must not be provided for a cluster-scoped `paramKind`';
    if (isClusterScoped === false && sought === '')
      return 'cannot use namespaced paramRef in policy binding that matches cluster-scoped resources';
    if (!isClusterScoped && sought instanceof Unknown) return [sought];
    const found = (this.byKind().get(name ? `${group}/${kind}/${name}` : `${group}/${kind}`) ?? []).flatMap<
      PlainMap | Unknown
    >((object) => {
      const subject = this.subjectOf(object);
      const isGlobal = isClusterScoped ?? identityOf(object).namespace === '';
      const isSelected =
        (isGlobal || subject.namespace === sought) &&
        labelsMatch(mapAt(ref, 'selector'), () => labelsOf(subject.value()));
      return isSelected === true ? [subject.value()] : isSelected ? [isSelected] : [];
    });
    const isNeeded = found.length === 0 && ref.parameterNotFoundAction !== 'Allow';
    return isNeeded ? 'no params found for policy binding with `Deny` parameterNotFoundAction' : found;
  }
}
