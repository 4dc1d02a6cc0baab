import { type Limits, withBudget } from './budget';
import { printer, UNIVERSE } from './builtins/universe';
import { TOP_LEVEL } from './errors';
import { asFault, Frame } from './evaluate/frame';
import { type Module, Scope } from './evaluate/scope';
import { compileBlock } from './evaluate/statements';
import { loadModule } from './modules/load';
import { parseScript } from './syntax/parse-script';
import type { Value } from './values/value';

export type RunOptions = {
  /** The script may change these values. */
  predeclared?: Readonly<Record<string, Value>>;
  /** More modules, by the name that `load` gives. */
  modules?: Readonly<Record<string, Module>>;
  print?: (message: string) => void;
  limits?: Partial<Limits>;
};

/** Runs a script to its end, or throws a `StarlarkError`. What the host's own callbacks throw passes through. */
export function runScript(source: string, options: RunOptions = {}): void {
  const { predeclared, modules = {}, print = () => {}, limits = {} } = options;
  const names = new Map(Object.entries({ ...UNIVERSE, print: printer(print), ...predeclared }));
  const scope = new Scope({ predeclared: (name) => names.get(name), load: (path) => loadModule(path, modules) });
  try {
    const statements = parseScript(source);
    scope.declareAll(statements);
    const execute = compileBlock(statements, scope);
    const frame = new Frame(new Array(scope.slotCount).fill(undefined));
    try {
      withBudget(limits, () => execute(frame));
    } catch (error) {
      throw frame.annotate(error, TOP_LEVEL);
    }
  } catch (error) {
    throw asFault(error)?.toError() ?? error;
  }
}
