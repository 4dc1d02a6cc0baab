import type { Conflict, Resolution } from '@veranda/api';
import { compose, type Picks, pickAll, picksOf } from '../hunks/compose';

/** The result as the user has it on screen. */
export interface Result {
  readonly text: string;
  readonly picks: Picks;
}

/** What the draft holds at a conflict. An open one holds local. Undefined where only the server can join both sides. */
export function savedResult({ resolution, sides, hunks }: Conflict): Result | undefined {
  if (resolution && !('take' in resolution)) {
    const text = 'yaml' in resolution ? resolution.yaml : resolution.text;
    return { text, picks: hunks ? picksOf(hunks, text) : {} };
  }
  if (hunks) {
    const picks = resolution ? pickAll(hunks, resolution.take) : {};
    return { text: compose(hunks, picks), picks };
  }
  const side = resolution?.take ?? 'local';
  return side === 'both' ? undefined : { text: sides[side].text, picks: {} };
}

export function typedResolution({ canType }: Conflict, text: string): Resolution {
  return canType === 'yaml' ? { yaml: text } : { text };
}
