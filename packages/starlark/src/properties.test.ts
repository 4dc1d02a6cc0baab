import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Data } from './data';
import { fromStarlark, runScript, StarlarkError, toStarlark } from './index';

const PRELUDE =
  'load("encoding/json.star", "json"); load("encoding/base64.star", "base64"); load("re.star", "re"); load("math.star", "math")\n';

function evaluate(expression: string, x: Data = null) {
  const out = toStarlark([]);
  runScript(`${PRELUDE}out.append(${expression})`, { predeclared: { out, x: toStarlark(x) } });
  return (fromStarlark(out) as Data[])[0];
}

describe('laws', () => {
  const data = fc.jsonValue({ stringUnit: 'binary' }).map((value) => JSON.parse(JSON.stringify(value)));
  const int = fc.oneof(fc.bigInt(), fc.maxSafeInteger().map(BigInt), fc.integer().map(BigInt));

  it('data survives JSON and repr', () => {
    fc.assert(
      fc.property(data, (x) => {
        expect(evaluate('json.decode(json.encode_indent(x))', x)).toEqual(x);
        expect(evaluate(String(evaluate('repr(x)', x)))).toEqual(x);
      }),
    );
  });

  it('ints are exact at any size', () => {
    fc.assert(
      fc.property(int, int.filter(Boolean), (a, b) => {
        const results = evaluate(`[str(n) for a, b in [x] for n in [a + b, a * b, a ^ b, a // b * b + a % b]]`, [a, b]);
        expect(results).toEqual([a + b, a * b, a ^ b, a].map(String));
      }),
    );
  });

  it('text survives base64 and splitting', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (x) => {
        expect(evaluate('[base64.decode(base64.encode(x)), "a".join(x.rsplit("a", 2))]', x)).toEqual([x, x]);
      }),
    );
  });
});

describe('any input gives a result or a StarlarkError', () => {
  const values =
    'None True 0 -1 3 (1<<53) -(1<<99) 1.5 float("nan") "" "a%s{}(" "é😀" b"\\xff" [] [1,"a"] (1,2) {"a":[]} set([1]) range(1<<50) "ab".elems() len json re.compile("a*") (lambda*a:a)'.split(
      ' ',
    );
  const operators = '+ - * / // % & | ^ << >> < == in and'.split(' ');
  const globals =
    'abs all any bool bytes chr dict dir enumerate float getattr hash int list max ord range repr reversed set sorted str zip'.split(
      ' ',
    );
  const value = fc.constantFrom(...values);
  const args = fc.array(value, { maxLength: 3 }).map(String);
  const owners = ['"a b"', '[1,2]', '{1:2}', 'set([1])', 'json', 'base64', 're', 'math'];
  const methods = owners.flatMap((owner) => (evaluate(`dir(${owner})`) as string[]).map((name) => `${owner}.${name}`));
  const noise = [
    ...values,
    ...operators,
    ...'()[]{},:;=.\n\t"\\#x',
    ...'def if else for while lambda not load ** +='.split(' '),
  ];

  const script = `def f(a, b=1, *c, **d):
  for x, (y, z) in [(1, (2, 3))]:
    if x: continue
    elif y: break
  a += [k for k in c if k]
  return lambda: {a[0]: b, "k": d}
x, [y] = f([1], 2, *[3], **{"e": 4}), [b"y"]
while x: x = x()["k"].get(1); y = y[::-1]
`.match(/\w+|\*\*|./gs) as string[];
  const damaged = fc
    .tuple(fc.nat(script.length), fc.nat(2), fc.constantFrom('', ...script))
    .map(([at, cut, added]) => script.toSpliced(at, cut, added).join(''));

  it.each([
    ['a damaged script', damaged],
    ['token soup', fc.array(fc.constantFrom(...noise)).map((tokens) => tokens.join(' '))],
    ['any text', fc.string({ unit: 'binary-ascii' })],
    ['operators', fc.tuple(value, fc.constantFrom(...operators), value).map((parts) => `repr(${parts.join(' ')})`)],
    ['slices', fc.tuple(value, value, value, value).map(([a, b, c, d]) => `repr(${a}[${b}:${c}:${d}])`)],
    ['calls', fc.tuple(fc.constantFrom(...globals, ...methods), args).map(([name, list]) => `repr(${name}(${list}))`)],
  ])('%s', (_, sources) => {
    fc.assert(
      fc.property(sources, (source) => {
        try {
          runScript(PRELUDE + source, { limits: { steps: 20_000 } });
        } catch (error) {
          expect(error).toBeInstanceOf(StarlarkError);
        }
      }),
      { numRuns: 2500 },
    );
  });
});
