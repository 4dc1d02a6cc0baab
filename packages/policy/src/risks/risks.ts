import { type Compute, groupBy, identityLabel, identityOf, type ValueMap } from '@veranda/krm';
import type { Deployed } from '../deployed';
import { effectsOf } from './effects';
import { type Found, hazardsIn, type Outputs } from './hazards';
import { movesAmong, type Surveyed } from './moves';
import { type Place, placesOfHazards } from './places';
import { inWords, type RiskCode } from './rule';

/** Something that reads like an ordinary change, and is not. Its file counts from the git root. */
export interface Risk extends Place {
  /** The same at every site, and another once the risky content changes. */
  readonly id: string;
  readonly code: RiskCode;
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
  // Few targets need a second look: those whose resources move, and those with kinds that only a cluster knows.
  const surveyed = await inTurn(first, async (one) => {
    const [moved, schemas] = [moves.get(one.target), await schemasOf(one.updatedKinds, context)];
    return moved || schemas.size > 0 ? survey(one.target, { ...moved, schemas }) : one;
  });
  const sightings = surveyed.flatMap(({ target, found }) => found.map((it): Sighting => ({ ...it, target })));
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
  return inTurn(groups, (same) => riskOf(same, places.get(same[0]) as Place));
}

/** One after the other, or a change to a common base would hold every target's resources in memory at once. */
async function inTurn<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await work(item));
  return results;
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

async function riskOf(same: readonly [Sighting, ...Sighting[]], place: Place): Promise<Risk> {
  const [{ id, code, message, standsAlone }] = same;
  const [resource = '', ...others] = new Set(same.map((it) => identityLabel(identityOf(it.resource))));
  const effects = await inTurn(same, async (sighting) => {
    const { name, before, after } = sighting.target;
    const sentences = effectsOf(sighting, (await before.deployers?.()) ?? [], (await after.deployers?.()) ?? []);
    return sentences.map((sentence) => ({ name, sentence }));
  });
  const namesOf = (all: readonly { name: string }[]): string[] => [...new Set(all.map(({ name }) => name))];
  const bySentence = [...groupBy(effects.flat(), ({ sentence }) => sentence)];
  return {
    id,
    code,
    message: others.length > 0 && !standsAlone ? `${message} The same goes for ${inWords(others)}.` : message,
    effect: bySentence
      .map(([sentence, where]) => (bySentence.length > 1 ? `In ${inWords(namesOf(where))}: ${sentence}` : sentence))
      .join(' '),
    ...place,
    resource,
    targets: namesOf(effects.flat()),
  };
}
