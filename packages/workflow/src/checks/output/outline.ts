import { identityOf, nameOrPrefix, parseYaml } from '@veranda/krm';

/** The resources in built manifests, each with the line on which it begins. */
export function outlineOf(manifests: string): { kind: string; namespace: string; name: string; line: number }[] {
  return parseYaml(manifests).parts.flatMap(({ document, line }) => {
    const identity = identityOf(document.value);
    const { kind, namespace } = identity;
    return kind === '' ? [] : { kind, namespace, name: nameOrPrefix(identity), line };
  });
}
