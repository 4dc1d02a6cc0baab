import { annotationOf, type ValueMap } from '@veranda/krm';

/** On a set: the members that use another revision than the set, one a line as `<variant> <revision> <workspace>`. */
export const PINS = 'veranda.dev/upstream-pins';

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

export function writePins(pins: ReadonlyMap<string, Pin>): string {
  return [...pins]
    .map(([name, { revision, workspaceName }]) => `${name} ${revision} ${workspaceName}\n`)
    .sort()
    .join('');
}
