import type { Expression } from '../syntax/tree';
import { Failure, noOverload, Unknown } from '../values/failures';
import type { Meter } from '../values/meter';
import { type CelValue, Opaque, type PlainMap } from '../values/values';
import type { Read, Trace } from './trace';

export interface Frame {
  readonly variables: PlainMap;
  readonly meter: Meter;
  readonly trace: Trace | undefined;
  /** What the enclosing macros have bound. */
  readonly locals: CelValue[];
}

export type Step = (frame: Frame) => CelValue;

/** `locals` names the slots of `Frame.locals`. */
export type Compile = (node: Expression, locals: readonly string[]) => Step;

/** A record whose fields are worked out when they are asked for. */
export class LazyRecord extends Opaque {
  readonly type = 'record';

  constructor(readonly get: (field: string) => CelValue | undefined) {
    super();
  }

  equals(other: this): boolean {
    return this === other;
  }
}

const THROW_WORK = 100;
const READ_WORK = 20;

export function asBool(value: CelValue): boolean {
  return typeof value === 'boolean' ? value : noOverload();
}

/** Takes the reads since a mark, which is work that grows with their number. */
export function readsSince(mark: number, trace: Trace, meter: Meter): Read[] {
  meter.exert(READ_WORK * (1 + trace.reads.length - mark));
  return trace.takeSince(mark);
}

/** `&&` and `all`, which one false operand decides, or `||` and `exists`, which a true one does. */
export function decide(
  decisive: boolean,
  count: number,
  operand: (index: number, frame: Frame) => CelValue,
  frame: Frame,
  isLoop: boolean,
): boolean {
  const { trace, meter } = frame;
  const reads: Record<'deciding' | 'failing' | 'other', Read[][]> | undefined = trace && {
    deciding: [],
    failing: [],
    other: [],
  };
  let failure: Failure | undefined;
  for (let index = 0; index < count; index++) {
    const mark = trace?.reads.length ?? 0;
    let outcome: 'deciding' | 'failing' | 'other';
    try {
      outcome = asBool(operand(index, frame)) === decisive ? 'deciding' : 'other';
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      meter.exert(THROW_WORK);
      // What is not known might still decide, so it outranks an error.
      if (!failure || (error instanceof Unknown && !(failure instanceof Unknown))) failure = error;
      outcome = 'failing';
    }
    // A trace goes on, to find every operand that would decide.
    if (trace) reads?.[outcome].push(readsSince(mark, trace, meter));
    else if (outcome === 'deciding') return decisive;
  }
  if (trace && reads) {
    const { deciding, failing, other } = reads;
    // An item that fails is as much at fault as one that is false. Of terms, the first tend to be mere guards.
    if (deciding.length > 0) trace.add([...deciding, ...(isLoop && !decisive ? failing : [])].flat());
    else trace.add((failure ? failing : isLoop ? other : other.reverse()).flat());
    if (deciding.length > 0) return decisive;
  }
  if (failure) throw failure;
  return !decisive;
}
