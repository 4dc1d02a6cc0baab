import { remembered } from '@veranda/krm';
import type { FunctionCall, FunctionConfig, Item, Source } from '../../toolkit/contract';
import type { Slots } from './fill-slots';
import { type MarkedField, markedFields } from './marked-fields';
import { OldValue } from './old-value';
import { parsePattern } from './pattern';
import { findPins } from './pins';
import type { Constraints } from './readings';

export interface SetterField extends MarkedField, Slots {
  readonly item: Item;
}

export const settersOf = remembered(
  (config: FunctionConfig): ReadonlyMap<string, Source> =>
    new Map([...config.data].map(([name, value]) => [name, { name, value, at: config.at('data', name) }])),
);

/** The marked fields of all items. Most have a setter for every slot, so all else is worked out only on demand. */
export function setterFields(call: FunctionCall, given: ReadonlyMap<string, Source>): SetterField[] {
  const scalarsByPackage = new Map<string, (() => OldValue)[]>();
  const pinsByPackage = new Map<string, Constraints>();
  const allPins = once(() => findPins([...scalarsByPackage.values()].flat()));
  const pinsOf = (folder: string): Constraints => {
    const pins = pinsByPackage.get(folder) ?? findPins(scalarsByPackage.get(folder) ?? []);
    pinsByPackage.set(folder, pins);
    return pins;
  };

  return call.items.flatMap((item) => {
    const setters = once(() => {
      const { earlier, later } = call.otherConfigs(item);
      return { given, earlier: merge(earlier), later: merge(later) };
    });
    const scalars = scalarsByPackage.get(item.package) ?? [];
    scalarsByPackage.set(item.package, scalars);
    const pins = [() => pinsOf(item.package), allPins];
    return markedFields(item.document).map(({ path, node, pattern }) => {
      const segments = parsePattern(pattern);
      const old = once(() => new OldValue(segments, node.kind === 'scalar' ? node.source : '', setters()));
      if (node.kind === 'scalar') scalars.push(old);
      return { path, node, pattern, item, segments, setters, old, pins };
    });
  });
}

function merge(configs: readonly FunctionConfig[]): ReadonlyMap<string, Source> {
  const [only] = configs;
  return only && configs.length === 1 ? settersOf(only) : new Map(configs.flatMap((config) => [...settersOf(config)]));
}

function once<T extends object>(compute: () => T): () => T {
  let result: T | undefined;
  return () => {
    result ??= compute();
    return result;
  };
}
