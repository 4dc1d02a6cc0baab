import { RE2JS, RE2JSException } from 're2js';
import { fail } from '../values/failures';
import { type Meter, scanCost } from '../values/meter';

const MOST_KEPT = 200;
const COMPILE_WORK = 50;
const patterns = new Map<string, RE2JS>();

export function patternOf(source: string, meter: Meter): RE2JS {
  const kept = patterns.get(source);
  if (kept) return kept;
  // A repeat is compiled as so many copies, and RE2 allows a thousand in all.
  const counts = Array.from(source.matchAll(/(\d{1,4}),?\}/g), ([, count]) => Number(count) || 1);
  const copies = Math.min(
    1000,
    counts.reduce((product, count) => product * count, 1),
  );
  meter.exert(source.length * (COMPILE_WORK + copies));
  try {
    const pattern = RE2JS.compile(source);
    if (patterns.size >= MOST_KEPT) patterns.clear();
    patterns.set(source, pattern);
    return pattern;
  } catch (error) {
    if (error instanceof RE2JSException) fail(error.message);
    throw error;
  }
}

/** The pattern, once a search of `text` is paid for. */
export function patternFor(text: string, source: string, meter: Meter): RE2JS {
  meter.spend(Math.max(0, scanCost(text.length + 1) * Math.ceil(source.length / 4) - 1));
  const pattern = patternOf(source, meter);
  meter.exert(10 + (text.length * pattern.programSize()) / 20);
  return pattern;
}
