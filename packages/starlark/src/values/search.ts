import { scan, spend } from '../budget';

/** The engine's forward search takes linear time only for parts up to this long. */
const LONGEST_FAST_PART = 250;
const COMPARISONS_PER_STEP = 16;

/** A search cannot be interrupted, so one that may compare the whole part at every position pays for that first. */
function payForWorstCase(text: string, part: string): void {
  spend(Math.ceil((Math.max(0, text.length - part.length + 1) * part.length) / COMPARISONS_PER_STEP));
}

/** Pays for one forward pass over the text, however many occurrences it stops at. */
export function payForSearch(text: string, part: string): void {
  scan(text.length);
  if (part.length > LONGEST_FAST_PART) payForWorstCase(text, part);
}

/** The offset of the first or the last occurrence, or -1. */
export function findText(text: string, part: string, fromEnd = false): number {
  if (fromEnd || part.length > LONGEST_FAST_PART) payForWorstCase(text, part);
  const index = fromEnd ? text.lastIndexOf(part) : text.indexOf(part);
  scan(index < 0 ? text.length : index + part.length);
  return index;
}
