/** One row of the benchmark's table. */
export interface Figure {
  readonly work: string;
  readonly result: string;
  readonly target: string;
  /** Where the benchmark can tell. A miss fails the command. */
  readonly isMet?: boolean;
}

export const TEN_TIMES_THE_DATA = 'at most 12 times the time and memory';

export function percentile(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length * percent) / 100)] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  return percentile(values, 50);
}

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** What a piece of work took. */
export interface Cost {
  readonly seconds: number;
  readonly megabytes: number;
}

export function growth(small: Cost, large: Cost): string {
  const [time, memory] = [large.seconds / small.seconds, large.megabytes / small.megabytes];
  return `${time.toFixed(1)} times the time, ${memory.toFixed(1)} times the memory`;
}

/** Both are in seconds. */
export function besideBareGit(ours: number, bare: number, mostTimes: number): Omit<Figure, 'work'> {
  return {
    result: `${ours.toFixed(2)} s; ${(ours / bare).toFixed(1)} times bare git (${bare.toFixed(2)} s)`,
    target: `within ${mostTimes} times bare git`,
    isMet: ours <= mostTimes * bare,
  };
}
