import { describe, expect, it } from 'vitest';
import {
  type CelValue,
  CompileError,
  check,
  compile,
  DYN,
  Failure,
  formatType,
  Library,
  LimitExceeded,
  Meter,
  parse,
  STANDARD,
  Trace,
  Unknown,
} from '.';

const library = new Library(STANDARD, { 'text::twice(string): string': (text: string) => text + text });
const hidden = new Unknown('hidden');
const x = {
  name: 'web',
  count: 3,
  ratio: 0.5,
  large: 2n ** 60n,
  hidden,
  mixed: [hidden, 'a'],
  ten: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
  apps: [{ image: 'a:latest' }, { image: 'b:1', port: 80 }, { image: 'c:latest' }],
  jobs: [{ image: 'd:latest' }],
};
const run = (source: string, trace?: Trace) =>
  compile(parse(source), library)({ x }, new Meter(100_000, 1_000_000), trace);

describe('evaluating', () => {
  it.each<[string, CelValue]>([
    ['1 + 2 * 3 - -7 / 2 + 7 % 4', 13],
    ['x.large + 1', 2n ** 60n + 1n],
    ['-9223372036854775808', -(2n ** 63n)],
    ['type(x.ratio * 4.0) == double && type(x.count) == int && type(1u) == uint', true],
    ['x.count == 3.0 && x.count < 3.5 && x.count > 2u', true],
    ['string(2.0) + string(1e6) + string(1.0 / 0.0)', '21e+06+Inf'],
    [String.raw`'\u00e9\x41\101\n' + r'\d' + """a"b"""`, 'éAA\n\\da"b'],
    ["[size('é😀'), size(b'é'), size(x.apps), {'a': 1}.size()]", [2, 2, 3, 1]],
    ["x.apps[1] == {'port': 80, 'image': 'b:1'} && {1: 'a'}[1u] == 'a'", true],
    ["has(x.constructor) || 'toString' in x || '__proto__' in x", false],
    ['x.nope || true', true],
    ['x.nope && false', false],
    ['[0, 1].exists(n, 1 / n == 1) && ![0, 1].all(n, 1 / n > 5)', true],
    ['x.ten.filter(n, n > 6).map(n, n > 7, n * 2)', [16, 18]],
    ['[1, 1].exists_one(n, n == 1)', false],
    ['[1].map(n, [2].map(n, n) + [n])', [[2, 1]]],
    ["{'a': 1}.all(k, v, k == 'a' && v == 1) && [5].exists(i, v, i == 0 && v == 5)", true],
    ["[5, 6].transformMap(i, v, i > 0, v) == {1: 6} && {'a': 1}.transformMapEntry(k, v, {v: k})[1] == 'a'", true],
    ['x.?a.b.c.orValue(7)', 7],
    ['x.?count.orValue(1 / 0)', 3],
    ['[?x.?a, ?x.apps[?1].port, ?x.apps[?9]]', [80]],
    ['x.?name.optMap(n, text.twice(n)).value()', 'webweb'],
    ["string(timestamp('2024-02-28T23:00:00Z') + duration('1h0.5s'))", '2024-02-29T00:00:00.5Z'],
    ["timestamp('2024-03-10T12:00:00Z').getHours('America/New_York')", 8],
    ["x.name.matches('^w.b$') // a comment", true],
    ["x.hidden == 'a' || x.count == 3", true],
    ["has(x.hidden) && 'a' in x.mixed", true],
  ])('%s', (source, expected) => expect(run(source)).toEqual(expected));

  it.each([
    ['9223372036854775807 + 1', 'integer overflow'],
    ['1u - 2u', 'unsigned integer overflow'],
    ['1 / 0', 'division by zero'],
    ['x.count + 1.0', 'no such overload'],
    ['x.name && true', 'no such overload'],
    ['x.nope || false', 'no such key: nope'],
    ['x.apps[3]', 'index out of bounds: 3'],
    ['x.?a.value()', 'optional.none() dereference'],
  ])('%s fails', (source, message) => expect(run(source)).toStrictEqual(new Failure(message)));

  it.each(["x.nope || x.hidden == 'a'", "'b' in x.mixed", "x.mixed == ['b', 'a']", "x.mixed.all(it, it == 'a')"])(
    '%s is not known',
    (source) => expect(run(source)).toBe(hidden),
  );

  const doubled = (seed: string, step: string) => `[${seed}]${`.map(a, ${step})`.repeat(60)}`;
  it.each([
    ['loops', `${'x.ten.all(a, '.repeat(9)}true${')'.repeat(9)} || true`],
    ['a string that doubles', doubled("'a'", 'a + a')],
    ['a list that doubles', doubled('[1]', 'a + a')],
    ['comparing shared lists', `${doubled('1', '[a, a]')} == ${doubled('1', '[a, a]')}`],
    ['a huge pattern', `x.name.matches('${'a{1000}'.repeat(2000)}')`],
  ])('stops at the limit: %s', (_name, source) => expect(run(source)).toBeInstanceOf(LimitExceeded));
});

describe('checking', () => {
  const typeOf = (source: string) => {
    try {
      return formatType(check(parse(source), library, { x: DYN }));
    } catch (error) {
      return error instanceof CompileError ? error.locatedIn(source) : error;
    }
  };

  it.each([
    ['x.a', /^dyn$/],
    ["x.a + 'b'", /^string$/],
    ['x.a + x.b', /^dyn$/],
    ["['a'].map(it, size(it))", /^list\(int\)$/],
    ['x.a &&\n  y', /^at 2:3: there is no variable `y`/],
    ['x.a.nope()', /no method `nope`/],
    ["1 + 'a'", /does not take \(int, string\)/],
    ["[1, 'a']", /those before it are int/],
    ["x.a.matches('(')", /missing closing \)/],
    ["duration('1d')", /conversion error/],
    ['x.a +', /expected a value, but found the end/],
    ["'a", /no closing quote/],
    ["has(x['a'])", /takes a field/],
    ['9223372036854775808', /too large/],
  ])('%j', (source, expected) => expect(typeOf(source)).toMatch(expected));

  it('refuses what is too long or too deep', () => {
    for (const source of ['('.repeat(50_000), `x${'.a'.repeat(300)}`, `1${'+1'.repeat(300)}`])
      expect(typeOf(source)).toMatch(/may nest/);
    expect(typeOf(' '.repeat(100_001))).toMatch(/100,000 characters/);
  });
});

it.each([
  ["(x.apps + x.jobs).all(it, !it.image.endsWith(':latest'))", 'apps.0.image apps.2.image jobs.0.image'],
  ["x.apps.map(it, it.image).all(image, image != 'c:latest')", 'apps.2.image'],
  ['!x.apps.exists(it, has(it.port))', 'apps.1.port'],
  ['x.apps.filter(it, !has(it.port)).size() == 0', 'apps.0.port apps.2.port'],
  ["x.name == 'web' && x.count > 5", 'count'],
  ["x.name != 'web' || x.count > 5", 'count name'],
  ["['name', 'team'].all(key, key in x)", 'team'],
])('the fields that decide %s', (source, expected) => {
  const trace = new Trace(x);
  expect(run(source, trace)).toBe(false);
  expect(trace.takeSince(0).map(({ path }) => path.join('.'))).toEqual(expected.split(' '));
});
