import { type CelValue, type Functions, fail, type Meter, scan } from '@veranda/cel';

const PARSE_WORK = 20;

/** A function that reads a value from a string, and one that says whether it can. */
export function parsers(
  signature: string,
  test: string,
  read: (text: string) => CelValue | undefined,
  fault: (text: string) => string,
): Functions {
  const metered = (text: string, meter: Meter): CelValue | undefined => {
    scan(text.length, meter);
    meter.exert(PARSE_WORK + text.length);
    return read(text);
  };
  return {
    [signature]: (text: string, meter: Meter) => metered(text, meter) ?? fail(fault(text)),
    [`${test}(string): bool`]: (text: string, meter: Meter) => metered(text, meter) !== undefined,
  };
}

export function comparisons<T>(type: string, compare: (a: T, b: T) => number): Functions {
  return {
    [`${type}.compareTo(${type}): int`]: compare,
    [`${type}.isGreaterThan(${type}): bool`]: (a: T, b: T) => compare(a, b) > 0,
    [`${type}.isLessThan(${type}): bool`]: (a: T, b: T) => compare(a, b) < 0,
  };
}
