import { StarlarkObject, type Value } from './value';

/** A function stands for a member that is computed when a script first reads it. */
export type Members = Readonly<Record<string, Value | (() => Value)>>;

export class Struct extends StarlarkObject {
  private readonly members: Map<string, Members[string]>;

  constructor(
    members: Members,
    readonly type = 'struct',
    /** Shown by `repr` in place of the members. */
    readonly label?: string,
  ) {
    super();
    this.members = new Map(Object.entries(members));
  }

  names(): string[] {
    return [...this.members.keys()].sort();
  }

  get(name: string): Value | undefined {
    const member = this.members.get(name);
    if (typeof member !== 'function') return member;
    const value = member();
    this.members.set(name, value);
    return value;
  }

  entries(): [string, Value][] {
    return this.names().map((name) => [name, this.get(name) ?? null]);
  }
}

/** A value with read-only attributes. A member given as a function is computed once, when it is first read. */
export function struct(members: Members): Value {
  return new Struct(members);
}

export function namespace(name: string, members: Members): Value {
  return new Struct(members, 'module', `<module "${name}">`);
}
