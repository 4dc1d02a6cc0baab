import { describe, expect, it } from 'vitest';
import {
  builtin,
  fail,
  fromStarlark,
  type RunOptions,
  runScript,
  StarlarkError,
  struct,
  toStarlark,
  yamlModule,
} from './index';

function errorOf(source: string, options?: RunOptions) {
  try {
    runScript(source, options);
  } catch (error) {
    if (error instanceof StarlarkError) return error;
    throw error;
  }
  throw new Error('The script succeeded');
}

describe('the host', () => {
  it('gets positions and a call stack, whatever the line ends', () => {
    const error = errorOf('\uFEFFdef f():\r\n  fail("no", 1)\r\n\r\nf()');
    expect(error.message).toBe('2:7: fail: no 1');
    expect(error.callStack).toEqual([
      { function: '<toplevel>', line: 4, column: 2 },
      { function: 'f', line: 2, column: 7 },
    ]);
  });

  it('computes a lazy member once, and only if it is read', () => {
    let count = 0;
    const ctx = struct({ used: () => ++count, unused: () => fail('computed') });
    runScript('ctx.used + ctx.used; dir(ctx)', { predeclared: { ctx } });
    expect(count).toBe(1);
  });

  it('supplies modules, whose errors name their function', () => {
    const modules = { m: { no: builtin('no', 'x, /', (x) => fail(`bad ${x}`)) } };
    expect(errorOf('load("m", n="no"); n(1)', { modules }).reason).toBe('no: bad 1');
  });

  it('supplies the YAML codec', () => {
    const modules = { y: yamlModule({ parse: JSON.parse, stringify: JSON.stringify }) };
    expect(errorOf('load("y", "yaml"); fail(yaml.dumps(yaml.loads("[1.5]") * 2))', { modules }).reason).toBe(
      'fail: [1.5,1.5]',
    );
    expect(errorOf('load("y", "yaml"); yaml.loads("[")', { modules }).reason).toMatch(/^yaml.loads: /);
  });

  it('keeps __proto__ a plain key', () => {
    const d = toStarlark({});
    runScript('d["__proto__"] = {"a": 1}', { predeclared: { d } });
    expect(JSON.stringify(fromStarlark(d))).toBe('{"__proto__":{"a":1}}');
  });

  it.each([
    ['l.append({"f": len})', 'is not data, at [0]["f"]'],
    ['l.append(l)', 'contains itself'],
    ['l.extend(["x" * 1000000] * 1000)', 'memory'],
  ])('cannot read back %s', (source, message) => {
    const l = toStarlark([]);
    runScript(source, { predeclared: { l } });
    expect(() => fromStarlark(l)).toThrow(message);
  });
});

describe('limits', () => {
  const doubled = 'a, b = (), ()\nfor i in range(99): a = (a, a); b = (b, b)\n';
  it.each([
    ['while True: pass', 'steps'],
    ['("a" * 9999 + "b" + "a" * 9999) in "a" * 99999', 'steps'],
    ['load("re.star", "re"); re.search("(a|b){999}c", "a" * 99999)', 'steps'],
    ['max(range(1 << 50))', 'steps'],
    [`${doubled}a == b`, 'steps'],
    [`${doubled}str(a)`, 'memory'],
    [`${doubled}{a: 1}`, 'memory'],
    ['"x" * (1 << 99)', 'memory'],
    ['[0] * (1 << 40)', 'memory'],
    ['list(range(1 << 40))', 'memory'],
    ['s = "x"\nwhile True: s += s', 'memory'],
    ['s = "x" * 9999; s.replace("x", s)', 'memory'],
    ['s = "x" * 9999; s.join([s] * 9999)', 'memory'],
    ['n = 3\nwhile True: n *= n', 'bits'],
    ['def f(): f()\nf()', 'recursion'],
    [`def f(): return ${'['.repeat(400)}f()${']'.repeat(400)}\nf()`, 'recursion'],
    ['a = []; a.append(a); b = []; b.append(b); a == b', 'contains itself'],
    ['load("encoding/json.star", "json"); json.decode("[" * 9999, None)', 'nests'],
    [`${'('.repeat(9999)}${')'.repeat(9999)}`, 'nests'],
    [`1${'+1'.repeat(9999)}`, 'nests'],
  ])('stops case %#', (source, cause) => {
    const error = errorOf(source, { limits: { steps: 1_000_000, memoryBytes: 4_000_000 } });
    expect(error).toMatchObject({ kind: 'limit', reason: expect.stringContaining(cause), line: expect.any(Number) });
  });

  it('stops at the time limit', () => {
    expect(errorOf('while True: pass', { limits: { steps: Infinity, milliseconds: 1 } }).reason).toMatch('1 ms');
  });

  it('lets a script edit and report on 5,000 resources by default', () => {
    const items = toStarlark(Array.from({ length: 5000 }, (_, n) => ({ metadata: { name: `web-${n}` } })));
    const source = `
report = ""
for r in sorted(items, key=lambda r: r["metadata"]["name"]):
  r["metadata"].setdefault("labels", {})["app"] = r["metadata"]["name"].upper()
  report += "%s\\n" % r
items.append(len(report.splitlines()))`;
    runScript(source, { predeclared: { items } });
    expect((fromStarlark(items) as unknown[]).slice(-2)).toEqual([
      { metadata: { name: 'web-4999', labels: { app: 'WEB-4999' } } },
      5000,
    ]);
  });
});
