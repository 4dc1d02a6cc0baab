// Two environments give one resource different names and namespaces, and may make it differ in most of its fields.

import { editDocument, editYamlFile, groupBy, identityOf, isMap, mapAt, parseYaml, type ValueMap } from '@veranda/krm';

/** An output in which each resource has the name and namespace of its counterpart in `reference`, if it has one. */
export function alignedOutput(output: string, reference: string): string {
  const [ours, theirs] = [resourcesIn(output), resourcesIn(reference)];
  const [ourKeyOf, theirKeyOf] = [keyFinder(ours, theirs), keyFinder(theirs, ours)];
  const [rivals, counterparts] = [groupBy(ours, ourKeyOf), groupBy(theirs, theirKeyOf)];
  return editYamlFile(output, ({ document }) => {
    const { value } = document;
    if (!isMap(value)) return undefined;
    const [own, counterpart] = [rivals, counterparts].map((alike) => plainest(alike.get(ourKeyOf(value))));
    if (!counterpart || nameOf(own) !== nameOf(value)) return undefined;
    const { namespace: _namespace, ...metadata } = mapAt(value, 'metadata') ?? {};
    const { name, namespace } = identityOf(counterpart);
    return editDocument(document, { ...value, metadata: { ...metadata, name, ...(namespace && { namespace }) } });
  });
}

function resourcesIn(output: string): ValueMap[] {
  return parseYaml(output).parts.flatMap(({ document: { value } }) => (isMap(value) ? [value] : []));
}

function nameOf(resource: ValueMap | undefined): string {
  return identityOf(resource).name;
}

function wordsOf(resource: ValueMap): string[] {
  return nameOf(resource).split(/[-.:]/);
}

/** A resource's kind, and its name without the words of its environment: those that the others never or only sometimes have. */
function keyFinder(own: readonly ValueMap[], others: readonly ValueMap[]): (resource: ValueMap) => string {
  const countsIn = (all: readonly ValueMap[]): Map<string, string[]> =>
    groupBy(
      all.flatMap((resource) => [...new Set(wordsOf(resource))]),
      (word) => word,
    );
  const [here, there] = [countsIn(own), countsIn(others)];
  const isEverywhere = (counts: typeof here, word: string, { length }: readonly ValueMap[]): boolean =>
    length > 1 && counts.get(word)?.length === length;
  const isShared = (word: string): boolean =>
    there.has(word) && isEverywhere(here, word, own) === isEverywhere(there, word, others);
  return (resource) => [identityOf(resource).kind, ...wordsOf(resource).filter(isShared)].join(' ');
}

/** Of `web` and `web-canary`, the first, if only one environment has a canary. Undefined if that does not tell. */
function plainest(alike: readonly ValueMap[] = []): ValueMap | undefined {
  const [first, second] = alike.toSorted((a, b) => wordsOf(a).length - wordsOf(b).length);
  return first && (!second || wordsOf(first).length < wordsOf(second).length) ? first : undefined;
}
