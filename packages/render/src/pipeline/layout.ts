import {
  identityKey,
  identityOf,
  isMap,
  type PlacedPart,
  parseDocument,
  parseYaml,
  printYaml,
  type Resource,
  writeDocument,
  type YamlDocument,
  type YamlPart,
} from '@veranda/krm';
import { documentOf, documentReplacing, type ResourceState } from './resource-state';

export interface Layout {
  /** Null when nothing is left of the file. */
  readonly text: string | null;
  /** Each resource in the text, by id, with the document that it replaces. */
  readonly placed: ReadonlyMap<number, { readonly part: PlacedPart; readonly old: YamlDocument | undefined }>;
}

interface Row extends YamlPart {
  readonly order: number;
  readonly id?: number;
  readonly old?: YamlDocument | undefined;
}

const EMPTY_JSON = '{\n  "kind": ""\n}\n';

/** Writes resources into a file that held `inputs`. Its other documents stay after the resource that they followed. */
export function layOut(
  file: string,
  oldText: string | undefined,
  inputs: readonly Resource[],
  states: readonly ResourceState[],
): Layout {
  const yaml = parseYaml(oldText ?? '');
  const ordinals = new Map(inputs.map(({ index }, ordinal) => [index, ordinal]));
  let ordinal = -1;
  const orders = yaml.parts.map((_, index) => {
    ordinal = ordinals.get(index) ?? ordinal;
    return ordinals.has(index) ? ordinal : ordinal + 0.5;
  });
  const homes = findHomes(file, yaml.parts, states);
  const taken = new Set(homes.values());

  const rows: Row[] = states.map((state) => {
    const home = homes.get(state) ?? -1;
    const { separator = '', document: old } = yaml.parts[home] ?? {};
    const order = state.input?.file === file ? state.index : (orders[home] ?? state.index);
    return { id: state.id, old, order, separator, document: old ? documentReplacing(old, state) : fresh(file, state) };
  });
  for (const [index, part] of yaml.parts.entries()) {
    if (!ordinals.has(index) && !taken.has(index)) rows.push({ ...part, order: orders[index] ?? 0 });
  }
  if (!rows.some(({ document }) => document.root ?? document.fault)) {
    return { text: inputs.length > 0 ? null : (oldText ?? null), placed: new Map() };
  }
  rows.sort((a, b) => a.order - b.order);

  const same = rows.length === yaml.parts.length && rows.every((row, at) => row.document === yaml.parts[at]?.document);
  const text = same ? (oldText ?? '') : printYaml(rows, yaml);
  const parts = (same ? yaml : parseYaml(text)).parts.filter(({ document }) => document.root);
  const placed = rows
    .filter(({ document }) => document.root)
    .flatMap(({ id, old }, at) => (id === undefined || !parts[at] ? [] : [[id, { part: parts[at], old }] as const]));
  return { text, placed: new Map(placed) };
}

/** The part that each resource takes over: its own, or else that of a namesake, as when it is generated afresh. */
function findHomes(
  file: string,
  parts: readonly PlacedPart[],
  states: readonly ResourceState[],
): Map<ResourceState, number> {
  const homes = new Map(states.flatMap((state) => (state.input?.file === file ? [[state, state.input.index]] : [])));
  if (homes.size === states.length) return homes;
  const taken = new Set(homes.values());
  const free = new Map<string, number>();
  for (const [index, { document }] of parts.entries()) {
    if (isMap(document.value) && !taken.has(index)) free.set(identityKey(identityOf(document.value)), index);
  }
  for (const state of states.filter((candidate) => !homes.has(candidate))) {
    const key = identityKey(identityOf(state.value));
    const index = free.get(key);
    if (index !== undefined) homes.set(state, index);
    free.delete(key);
  }
  return homes;
}

function fresh(file: string, state: ResourceState): YamlDocument {
  if (!file.endsWith('.json') || state.input?.file.endsWith('.json')) return documentOf(state);
  return writeDocument({ value: state.value, template: parseDocument(EMPTY_JSON).root });
}
