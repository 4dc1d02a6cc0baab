import { annotationOf, ensureMap, type ValueMap } from '@veranda/krm';

/** On a set: the members that use another revision than the set, one a line as `<variant> <revision> <workspace>`. */
export const PINS = 'veranda.dev/upstream-pins';

/** On a set: the members that were removed although its targets still yield them, one name a line. */
export const REMOVED = 'veranda.dev/removed-variants';

export interface Pin {
  readonly revision: number;
  readonly workspaceName: string;
}

/** Undefined if a line is not in that form. */
export function readPins(set: ValueMap): Map<string, Pin> | undefined {
  const pins = new Map<string, Pin>();
  for (const line of (annotationOf(set, PINS) ?? '').split('\n').filter((text) => text.trim() !== '')) {
    const [, name, revision, workspaceName] = /^(\S+) +(-?\d+) +(\S+)$/.exec(line.trim()) ?? [];
    if (!name || !workspaceName) return undefined;
    pins.set(name, { revision: Number(revision), workspaceName });
  }
  return pins;
}

export function readRemoved(set: ValueMap): string[] {
  return (annotationOf(set, REMOVED) ?? '').split(/\s+/).filter(Boolean);
}

export function setPins(set: ValueMap, pins: ReadonlyMap<string, Pin>): void {
  if (pins.size > 0) ensureMap(set, 'metadata', 'annotations')[PINS] = writePins(pins);
  else if (readPins(set)?.size) {
    const annotations = ensureMap(set, 'metadata', 'annotations');
    delete annotations[PINS];
    if (Object.keys(annotations).length === 0) delete ensureMap(set, 'metadata').annotations;
  }
}

function writePins(pins: ReadonlyMap<string, Pin>): string {
  return [...pins]
    .map(([name, { revision, workspaceName }]) => `${name} ${revision} ${workspaceName}\n`)
    .sort()
    .join('');
}
