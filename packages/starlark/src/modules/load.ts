import { fail } from '../errors';
import type { Module } from '../evaluate/scope';
import { builtin } from '../values/builtin';
import { Struct } from '../values/struct';
import type { Value } from '../values/value';
import { base64Module } from './base64';
import { jsonModule } from './json';
import { mathModule } from './math';
import { reModule } from './re';

const STANDARD = new Map<string, () => Module>([
  ['encoding/base64.star', () => ({ base64: base64Module() })],
  ['encoding/json.star', () => ({ json: jsonModule() })],
  ['math.star', () => ({ math: mathModule() })],
  ['re.star', () => ({ re: reModule() })],
]);

/** Scripts often load modules that they never use, so these fail only when they are used. */
const WITHHELD = new Map([
  ['bsoup.star', 'bsoup'],
  ['encoding/csv.star', 'csv'],
  ['geo.star', 'geo'],
  ['hash.star', 'hash'],
  ['html.star', 'html'],
  ['http.star', 'http'],
  ['time.star', 'time'],
  ['xlsx.star', 'xlsx'],
  ['zipfile.star', 'ZipFile'],
]);

class WithheldModule extends Struct {
  constructor(
    name: string,
    private readonly refuse: () => never,
  ) {
    super({}, 'module', `<module "${name}">`);
  }

  override get(): Value {
    return this.refuse();
  }
}

/** The host's modules come first, so it can supply a withheld one. */
export function loadModule(path: string, supplied: Readonly<Record<string, Module>>): Module {
  const module = Object.hasOwn(supplied, path) ? supplied[path] : STANDARD.get(path)?.();
  if (module) return module;
  const offered = `the modules are ${[...new Set([...STANDARD.keys(), ...Object.keys(supplied)])].sort().join(', ')}`;
  const name = WITHHELD.get(path) ?? fail(`cannot load ${path}: no such module; ${offered}`);
  const refuse = (): never => fail(`module ${path} is not available; ${offered}`);
  return { [name]: name === 'ZipFile' ? builtin(name, '*args, **named', refuse) : new WithheldModule(name, refuse) };
}
