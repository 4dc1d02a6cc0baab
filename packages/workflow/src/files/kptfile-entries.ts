import { ensureMap, listAt, stringAt, type ValueMap } from '@veranda/krm';

const LISTS = {
  gate: { section: 'info', list: 'readinessGates', key: 'conditionType' },
  condition: { section: 'status', list: 'conditions', key: 'type' },
} as const;

/** Sets a gate or a condition in place. Undefined removes it, and a list or section that existed only to hold it. */
export function setKptfileEntry(
  kptfile: ValueMap,
  kind: keyof typeof LISTS,
  type: string,
  fields: ValueMap | undefined,
): void {
  const { section, list, key } = LISTS[kind];
  const entries = listAt(kptfile, section, list);
  const position = entries.findIndex((entry) => stringAt(entry, key) === type);
  if (position === -1 && !fields) return;
  const holder = ensureMap(kptfile, section);
  const changed = entries.toSpliced(
    position === -1 ? entries.length : position,
    1,
    ...(fields ? [{ [key]: type, ...fields }] : []),
  );
  if (changed.length > 0) holder[list] = changed;
  else delete holder[list];
  if (Object.keys(holder).length === 0) delete kptfile[section];
}
