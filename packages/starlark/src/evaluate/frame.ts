import { allocateText } from '../budget';
import { Fault, type Position } from '../errors';
import type { Value } from '../values/value';

/** The variables of one call, or of the top level. A closure keeps the frame in which it was made. */
export class Frame {
  /** The operation under way, which an error will name. */
  at: Position = { line: 1, column: 1 };
  private growing: Map<number, string> | undefined;

  constructor(
    readonly slots: (Value | undefined)[],
    readonly parent?: Frame,
  ) {}

  /** Undefined until the variable is assigned. */
  read(index: number): Value | undefined {
    const value = this.slots[index];
    if (value !== undefined) return value;
    const text = this.growing?.get(index);
    if (text === undefined) return undefined;
    allocateText(text.length);
    this.slots[index] = text;
    return text;
  }

  /** The text in a variable, without the cost of reading it. */
  peekText(index: number): string | undefined {
    const value = this.slots[index];
    if (value === undefined) return this.growing?.get(index);
    return typeof value === 'string' ? value : undefined;
  }

  /**
   * The engine joins strings without copying until the result is read. So text that grows by `+=` waits outside its
   * slot and is paid for in full only when read, or else a loop that builds a report would seem to need gigabytes.
   */
  appendText(index: number, text: string, suffix: string): void {
    allocateText(suffix.length + 8);
    this.growing ??= new Map();
    this.growing.set(index, text + suffix);
    this.slots[index] = undefined;
  }

  /** Adds this frame to the call stack of an error that leaves it. */
  annotate(error: unknown, name: string): unknown {
    const fault = asFault(error);
    return fault ? fault.leaveFunction(name, this.at) : error;
  }
}

/** Calls and nesting are limited apart. Together, or under generous limits, they can still reach the engine's own. */
export function asFault(error: unknown): Fault | undefined {
  if (error instanceof Fault) return error;
  if (!(error instanceof Error)) return undefined;
  if (/call stack size|too much recursion|stack overflow/i.test(error.message)) {
    return new Fault('limit', 'calls and expressions nest too deep; look for endless recursion');
  }
  const isTooLarge = error instanceof RangeError && /string length|array length|maximum size/i.test(error.message);
  return isTooLarge ? new Fault('limit', 'a value is too large for memory') : undefined;
}

export type Evaluate = (frame: Frame) => Value;
export type Assign = (frame: Frame, value: Value) => void;

/** How a statement ends, when it does not simply go on to the next. */
export type Jump = 'break' | 'continue' | { returned: Value };
export type Execute = (frame: Frame) => Jump | undefined;
