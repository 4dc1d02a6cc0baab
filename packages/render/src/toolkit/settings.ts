import { type FieldPath, mapAt } from '@veranda/krm';
import type { FunctionConfig, Item, Source } from './contract';

/** A ConfigMap has it under `data`, and a typed config at its top. */
export function readSetting(config: FunctionConfig, key: string): Source {
  return config.kind === 'ConfigMap' ? config.source('data', key) : config.source(key);
}

/** The pairs of a ConfigMap's `data`, or of a typed config's map under `key`, sorted by key. */
export function readPairs(config: FunctionConfig, key: string): [key: string, source: Source][] {
  const field = config.kind === 'ConfigMap' ? 'data' : key;
  return Object.keys(mapAt(config.value, field) ?? {})
    .sort()
    .map((name) => [name, config.source(field, name)]);
}

/** Undefined for a value that is left out or empty. */
export function optionalSetting(config: FunctionConfig | undefined, ...path: FieldPath): Source | undefined {
  const source = config?.source(...path);
  return source?.value ? source : undefined;
}

/** Whether a field lies in the `data` that configures this step, in a ConfigMap or inline in the Kptfile. */
export function isOwnSetting(config: FunctionConfig, item: Item, path: FieldPath): boolean {
  const data = config.at('data');
  return data.id === item.at().id && data.path.every((step, depth) => step === path[depth]);
}
