import { exceed } from './errors';

export type Limits = {
  /** A step is about one operator or operand, or one element that a builtin visits. */
  steps: number;
  /** Everything that the script allocates, whether or not it is still in use. */
  memoryBytes: number;
  callDepth: number;
  /** Catches work that steps undercount, such as keys chosen to collide. */
  milliseconds: number;
};

const DEFAULT_LIMITS: Readonly<Limits> = {
  steps: 50_000_000,
  memoryBytes: 256 * 2 ** 20,
  callDepth: 500,
  milliseconds: 10_000,
};

/** How deep source text and values may nest, which bounds every recursive walk. */
export const MAX_NESTING = 500;

/** Rough sizes in bytes. */
export const SIZE = { element: 16, entry: 96, object: 64, table: 256 } as const;

const STEPS_PER_CLOCK_CHECK = 10_000;
const CHARACTERS_PER_STEP = 4;

type Budget = { limits: Limits; steps: number; nextCheck: number; bytes: number; calls: number; deadline: number };

function open(limits: Limits): Budget {
  return { limits, steps: 0, nextCheck: 0, bytes: 0, calls: 0, deadline: performance.now() + limits.milliseconds };
}

// Scripts run synchronously, so one ambient budget spares every operation a parameter. The host's own work is free.
const UNMETERED = open({ steps: Infinity, memoryBytes: Infinity, callDepth: Infinity, milliseconds: Infinity });
let budget = UNMETERED;

export function withBudget<T>(limits: Partial<Limits>, work: () => T): T {
  const outer = budget;
  budget = open({ ...DEFAULT_LIMITS, ...limits });
  try {
    return work();
  } finally {
    budget = outer;
  }
}

export function isMetered(): boolean {
  return budget !== UNMETERED;
}

export function spend(steps: number): void {
  budget.steps += steps;
  if (budget.steps > budget.nextCheck) checkProgress();
}

export function checkProgress(): void {
  const { limits, steps, deadline } = budget;
  if (steps > limits.steps) exceed(`the script took more than ${limits.steps} steps; look for an endless loop`);
  if (performance.now() > deadline) exceed(`the script ran for more than ${limits.milliseconds} ms`);
  budget.nextCheck = Math.min(steps + STEPS_PER_CLOCK_CHECK, limits.steps);
}

/** Pays for reading text, or for a bulk move of that many elements. */
export function scan(length: number): void {
  spend(Math.ceil(length / CHARACTERS_PER_STEP));
}

/** Call it before building anything whose size the script chooses. */
export function allocate(bytes: number): void {
  budget.bytes += bytes;
  if (budget.bytes > budget.limits.memoryBytes) {
    exceed(`the script allocated more than ${budget.limits.memoryBytes} bytes of memory; build smaller values`);
  }
}

export function allocateText(length: number): void {
  allocate(SIZE.element + 2 * length);
}

/** Pays for text that is already built, and so must be no more than a few times the size of its source. */
export function paid(text: string): string {
  allocateText(text.length);
  return text;
}

export function enterCall(): void {
  if (++budget.calls > budget.limits.callDepth) {
    exceed(`calls nest more than ${budget.limits.callDepth} deep; look for endless recursion`);
  }
}

export function leaveCall(): void {
  budget.calls--;
}

/** Pays for one level of a walk over a value, and gives the depth of its children. */
export function descend(depth: number): number {
  spend(2);
  if (depth >= MAX_NESTING) exceed(`a value contains itself, or nests more than ${MAX_NESTING} deep`);
  return depth + 1;
}
