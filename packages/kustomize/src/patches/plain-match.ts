import {
  getField,
  identityOf,
  joinPaths,
  listAt,
  parseYaml,
  splitApiVersion,
  stringAt,
  textOf,
  type ValueMap,
} from '@veranda/krm';
import type { Stage, Unit } from '../staging/stage';
import { operationsOf, type Patch, patchesOf } from './patch';
import { LONG_DOCUMENT } from './probe';
import type { PatchedLayer } from './survey';

const PLAIN_NAME = /^[\w.:-]+$/;
const IDENTITY = /^(\/(apiVersion|kind|metadata(\/name)?))?$/;

/**
 * The patches that can be seen to match without a build: their target spells out a resource in a file below them, and
 * nothing in the build could delete or rename it. A prefix is no renaming: kustomize remembers the name without it.
 */
export function plainMatches({ stage, chain, patches }: PatchedLayer): Patch[] {
  const named = patches.filter(({ target }) => PLAIN_NAME.test(stringAt(target, 'name') ?? ''));
  if (named.length === 0 || [...stage.units.values()].some((unit) => mayChangeIdentities(stage, unit))) return [];
  const documents = chain.flatMap((unit) => resourceTexts(stage, unit)).flatMap((text) => text.split(/^(?=---\s)/m));
  return named.filter(({ target = {} }) => documents.some((text) => declares(text, target)));
}

function declares(text: string, target: ValueMap): boolean {
  // Parsing a base's CRDs would take longer than its build.
  if (text.length >= LONG_DOCUMENT) return false;
  if (![target.name, target.kind ?? ''].every((word) => text.includes(String(word)))) return false;
  return parseYaml(text).parts.some(({ document: { value } }) => {
    const { kind, name } = identityOf(value);
    const facts = { kind, name, ...splitApiVersion(stringAt(value, 'apiVersion') ?? '') };
    return !kind.endsWith('List') && Object.entries(target).every(([key, wanted]) => getField(facts, key) === wanted);
  });
}

function mayChangeIdentities(stage: Stage, unit: Unit): boolean {
  const mayChange = (patch: Patch): boolean =>
    patch.options !== undefined ||
    (operationsOf(patch)?.some(({ path, from = '/' }) => IDENTITY.test(String(path)) || IDENTITY.test(String(from))) ??
      getField(patch.part.document.value, '$patch') !== undefined);
  const isOpaque = ['replacements', 'transformers'].some((field) => listAt(unit.value, field).length > 0);
  return isOpaque || patchesOf(stage, unit).some(mayChange);
}

function resourceTexts(stage: Stage, root: Unit): string[] {
  const units = new Set([root]);
  for (const { bases } of units) for (const base of bases) units.add(base);
  return [...units].flatMap(({ folder, value }) =>
    listAt(value, 'resources').flatMap((path) => textOf(stage.files.get(joinPaths(folder, String(path)))) ?? []),
  );
}
