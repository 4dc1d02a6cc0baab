// These are thrown, but are no Errors: a stack trace would cost more than the expression.

/** An error in CEL's sense, which `&&`, `||`, `all` and `exists` absorb if another operand decides. */
export class Failure {
  constructor(readonly message: string) {}
}

/** Stands in the data for a value that cannot be known. Whatever needs the value fails with it. */
export class Unknown extends Failure {
  constructor(
    reason: string,
    /** If so, `has()` cannot be answered either. */
    readonly mayBeAbsent = false,
  ) {
    super(reason);
  }
}

/** Ends the whole evaluation. */
export class LimitExceeded {
  constructor(readonly limit: 'cost' | 'work') {}
}

export function fail(message: string): never {
  throw new Failure(message);
}

export function noOverload(): never {
  return fail('no such overload');
}
