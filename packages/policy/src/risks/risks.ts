import { type Compute, groupBy, identityLabel, identityOf, isAtOrInside, type ValueMap } from '@veranda/krm';
import type { Deployer } from '@veranda/targets';
import type { Deployed } from '../deployed';
import { namespaceOf } from '../redirections';
import { crossingsAmong } from './crossings';
import { byAnyTool, effectsOf, isRunAsHook } from './effects';
import { type Found, hazardsIn, type Outputs } from './hazards';
import { movesAmong, type Surveyed } from './moves';
import { type Place, placesOfHazards } from './places';
import { inWords, type RiskCode } from './rule';

/** Something that reads like an ordinary change, and is not. Its file counts from the git root. */
export interface Risk extends Place {
  /** The same at every site, and another once the risky content changes. */
  readonly id: string;
  readonly code: RiskCode | 'moved-base';
  readonly message: string;
  /** What Flux or Argo CD will do with it. */
  readonly effect: string;
  /** As `Kind/name`. A removed one has its place in the files as they were. */
  readonly resource: string;
  readonly targets: string[];
}

/** What the connected clusters tell. */
export interface RiskContext {
  /** Such as `v1.34.3`. */
  readonly kubernetesVersions?: readonly string[] | undefined;
  /** A custom kind's schema, in OpenAPI. */
  readonly schemaOf?: ((name: { apiVersion: string; kind: string }) => Promise<ValueMap | undefined>) | undefined;
}

interface Sighting extends Found {
  readonly target: Deployed;
  readonly deployers: { readonly before: readonly Deployer[]; readonly after: readonly Deployer[] };
}

/** The distinct risks of a change, the gravest first. A target that cannot be built on either side has none. */
export async function risksOf(
  compute: Compute,
  deployed: readonly Deployed[],
  context: RiskContext = {},
): Promise<Risk[]> {
  const minors = (context.kubernetesVersions ?? []).flatMap((it) => /^v?1\.(\d+)/.exec(it)?.[1] ?? []).map(Number);
  const survey = async (target: Deployed, more: Partial<Outputs> = {}): Promise<Surveyed> => {
    const { before, after, siteWords = [] } = target;
    const outputs: Outputs = {
      before: before.text ?? '',
      after: after.text ?? '',
      siteWords,
      mayLack: after.isPartial && !before.isPartial,
      kubernetesMinor: minors.length > 0 ? Math.max(...minors) : undefined,
      namespace: '',
      schemas: new Map(),
      movedIn: [],
      movedOut: [],
      ...more,
    };
    return { target, ...(await compute(hazardsIn, outputs)) };
  };
  const known = deployed.filter(({ before, after }) => before.text !== undefined && after.text !== undefined);
  const first = await inTurn(known, survey);
  const moves = await movesAmong(compute, first);
  // Few targets need a second look: those whose resources move, gain or lose a namespace, or have kinds that only a
  // cluster knows.
  const surveyed = await inTurn(first, async (one) => {
    const [moved, schemas] = [moves.get(one.target), await schemasOf(one.updatedKinds, context)];
    const namespace = one.gone.length > 0 && one.come.length > 0 ? await defaultNamespaceOf(one.target) : '';
    return moved || namespace || schemas.size > 0 ? survey(one.target, { ...moved, namespace, schemas }) : one;
  });
  const sightings = (await inTurn([...surveyed, ...(await crossingsAmong(compute, surveyed))], sightingsOf)).flat();
  const groups = [
    ...groupBy(
      sightings.sort((a, b) => a.rank - b.rank),
      ({ id }) => id,
    ).values(),
  ] as [Sighting, ...Sighting[]][];
  const places = await placesOf(
    compute,
    groups.map(([sighting]) => sighting),
  );
  return groups.map((same) => riskOf(same, places.get(same[0]) as Place));
}

/** One after the other, or a change to a common base would hold every target's resources in memory at once. */
async function inTurn<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await work(item));
  return results;
}

async function deployersOf({ before, after }: Deployed): Promise<Sighting['deployers']> {
  return { before: (await before.deployers?.()) ?? [], after: (await after.deployers?.()) ?? [] };
}

/** Where Argo CD puts the resources that name no namespace. Empty unless all that deploy the target agree. */
async function defaultNamespaceOf(target: Deployed): Promise<string> {
  const { before, after } = await deployersOf(target);
  const [first = '', ...others] = [...before, ...after].map(namespaceOf);
  return others.every((it) => it === first) ? first : '';
}

async function sightingsOf({ target, found }: Surveyed): Promise<Sighting[]> {
  if (found.length === 0) return [];
  const deployers = await deployersOf(target);
  const isExcused = ({ code, resource }: Found): boolean =>
    (code === 'removal' || code === 'immutable-field') &&
    isRunAsHook(resource, [...deployers.before, ...deployers.after]);
  return found.flatMap((it) => (isExcused(it) ? [] : { ...it, target, deployers }));
}

async function schemasOf(kinds: readonly string[], context: RiskContext): Promise<Map<string, ValueMap>> {
  const schemas = new Map<string, ValueMap>();
  for (const key of kinds) {
    const [apiVersion = '', kind = ''] = key.split(' ');
    const schema = await context.schemaOf?.({ apiVersion, kind });
    if (schema) schemas.set(key, schema);
  }
  return schemas;
}

async function placesOf(compute: Compute, sightings: readonly Sighting[]): Promise<Map<Sighting, Place>> {
  const places = new Map<Sighting, Place>();
  for (const [{ before, after }, own] of groupBy(sightings, ({ target }) => target)) {
    const earlier = await before.inputs();
    for (const [isRemoval, same] of groupBy(own, ({ code }) => code === 'removal')) {
      const sought = same.map(({ resource, path, hint }) => ({ resource, path, hint }));
      const found = await compute(placesOfHazards, sought, isRemoval ? earlier : await after.inputs(), earlier);
      for (const [at, sighting] of same.entries()) places.set(sighting, found[at] as Place);
    }
  }
  return places;
}

function riskOf(same: readonly [Sighting, ...Sighting[]], place: Place): Risk {
  const [{ id, code, message, standsAlone }] = same;
  const [resource = '', ...others] = new Set(same.map((it) => identityLabel(identityOf(it.resource))));
  const known = same.map((it) => ({ it, sentences: effectsOf(it, it.deployers.before, it.deployers.after) }));
  const deployed = known.flatMap(({ it, sentences }) => (sentences.length > 0 ? it.target.path : []));
  const effects = known.flatMap(({ it, sentences }) => {
    const { name, path } = it.target;
    // An object that deploys a folder with changes of its own, or the folder above, speaks for it.
    const isUndeployed = sentences.length === 0 && !deployed.some((above) => isAtOrInside(path, above));
    return (isUndeployed ? [byAnyTool(it)] : sentences).map((sentence) => ({ name, sentence }));
  });
  const namesOf = (all: readonly { name: string }[]): string[] => [...new Set(all.map(({ name }) => name))];
  const bySentence = [...groupBy(effects, ({ sentence }) => sentence)];
  return {
    id,
    code,
    message: others.length > 0 && !standsAlone ? `${message} The same goes for ${inWords(others)}.` : message,
    effect: bySentence
      .map(([sentence, where]) => (bySentence.length > 1 ? `In ${inWords(namesOf(where))}: ${sentence}` : sentence))
      .join(' '),
    ...place,
    resource,
    targets: namesOf(same.map(({ target }) => target)),
  };
}
