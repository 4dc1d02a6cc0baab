/** `syntax` errors, which include undefined names, are found before anything runs. */
export type ErrorKind = 'syntax' | 'runtime' | 'limit';

/** Lines and columns count from 1. */
type CallFrame = { function: string; line: number; column: number };

export class StarlarkError extends Error {
  override readonly name = 'StarlarkError';
  /** Absent when no script was running, as in a conversion by the host. */
  readonly line: number | undefined;
  readonly column: number | undefined;

  constructor(
    readonly kind: ErrorKind,
    /** The message without its position. */
    readonly reason: string,
    /** Outermost call first. */
    readonly callStack: readonly CallFrame[] = [],
  ) {
    const place = callStack.at(-1);
    super(place ? `${place.line}:${place.column}: ${reason}` : reason);
    this.line = place?.line;
    this.column = place?.column;
  }
}

export type Position = { line: number; column: number };

export const TOP_LEVEL = '<toplevel>';

/** An error on its way out of a script. It gathers a frame from each call that it leaves. */
export class Fault extends Error {
  private readonly frames: CallFrame[] = [];
  private builtin: string | undefined;

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }

  leaveFunction(name: string, { line, column }: Position): this {
    this.frames.push({ function: name, line, column });
    return this;
  }

  leaveBuiltin(name: string): void {
    if (this.kind === 'runtime' && this.frames.length === 0) this.builtin ??= name;
  }

  toError(): StarlarkError {
    const reason = this.builtin ? `${this.builtin}: ${this.message}` : this.message;
    return new StarlarkError(this.kind, reason, this.frames.toReversed());
  }
}

/** Stops the running script. The builtin's name and the position of its call are added to the message. */
export function fail(message: string): never {
  throw new Fault('runtime', message);
}

export function exceed(message: string): never {
  throw new Fault('limit', message);
}

export function reject(at: Position, message: string, kind: ErrorKind = 'syntax'): never {
  throw new Fault(kind, message).leaveFunction(TOP_LEVEL, at);
}
