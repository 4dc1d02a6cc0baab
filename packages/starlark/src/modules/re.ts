import { type Matcher, RE2JS, RE2JSException } from 're2js';
import { allocate, allocateText, checkProgress, paid, SIZE, spend } from '../budget';
import { exceed, fail } from '../errors';
import { builtin } from '../values/builtin';
import { expectInt, expectString } from '../values/expect';
import { namespace, Struct } from '../values/struct';
import { List, Tuple, type Value } from '../values/value';

const MAX_PATTERN_LENGTH = 4096;
const STEPS_PER_MATCH = 64;
const STEPS_PER_INSTRUCTION = 64;

/** Yields one matcher, moved on to each match. As in Go, an empty match right after another does not count. */
function* matches(pattern: RE2JS, text: string): Iterable<Matcher> {
  // A search cannot be interrupted, so its worst case is paid for first.
  spend((text.length + 1) * pattern.programSize());
  const matcher = pattern.matcher(text);
  for (let previousEnd = -1; matcher.find(); previousEnd = matcher.end()) {
    spend(STEPS_PER_MATCH);
    checkProgress();
    if (matcher.end() > previousEnd) yield matcher;
  }
}

function group(matcher: Matcher, index: number): string {
  return paid(matcher.group(index) ?? '');
}

/** Fills in `$1`, `$name` and `${name}`. A group that does not exist is empty. */
function expand(template: string, matcher: Matcher): string {
  spend(template.length);
  return paid(template).replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return '$';
    const names = matcher.namedGroups;
    const index = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : Object.hasOwn(names, name) ? names[name] : undefined;
    return index === undefined || index > matcher.groupCount() ? '' : group(matcher, index);
  });
}

function search(pattern: RE2JS, text: Value): Value {
  for (const matcher of matches(pattern, expectString(text, 'string')))
    return new List([matcher.start(), matcher.end()]);
  return null;
}

function match(pattern: RE2JS, text: Value): Value {
  const groups = (matcher: Matcher): Value =>
    new Tuple(Array.from({ length: matcher.groupCount() + 1 }, (_, index) => group(matcher, index)));
  return new List(Array.from(matches(pattern, expectString(text, 'string')), groups));
}

function findall(pattern: RE2JS, text: Value): Value {
  return new Tuple(Array.from(matches(pattern, expectString(text, 'string')), (matcher) => group(matcher, 0)));
}

/** `maxsplit` is the most pieces to give, as it is in kpt. */
function split(pattern: RE2JS, string: Value, maxsplit: Value = 0): Value {
  const text = paid(expectString(string, 'string'));
  const most = expectInt(maxsplit, 'maxsplit');
  if (text === '' && pattern.pattern() !== '') return new Tuple(['']);
  const pieces: string[] = [];
  let start = 0;
  let end = 0;
  for (const matcher of matches(pattern, text)) {
    if (most > 0 && pieces.length + 1 >= most) break;
    end = matcher.start();
    if (matcher.end() > 0) pieces.push(text.slice(start, end));
    start = matcher.end();
  }
  if (end < text.length) pieces.push(text.slice(start));
  return new Tuple(pieces);
}

/** `count` has no effect, as in kpt. */
function sub(pattern: RE2JS, repl: Value, string: Value): Value {
  const template = expectString(repl, 'repl');
  const text = expectString(string, 'string');
  allocateText(text.length);
  let result = '';
  let start = 0;
  for (const matcher of matches(pattern, text)) {
    result += text.slice(start, matcher.start()) + expand(template, matcher);
    start = matcher.end();
  }
  return result + text.slice(start);
}

const OPERATIONS: [name: string, parameters: string, run: (pattern: RE2JS, ...args: Value[]) => Value][] = [
  ['search', 'string, flags?', search],
  ['match', 'string, flags?', match],
  ['findall', 'string, flags?', findall],
  ['split', 'string, maxsplit?, flags?', split],
  ['sub', 'repl, string, count?, flags?', sub],
];

function compilePattern(source: string): RE2JS {
  if (source.length > MAX_PATTERN_LENGTH) exceed(`a pattern is longer than ${MAX_PATTERN_LENGTH} characters`);
  try {
    const pattern = RE2JS.compile(source);
    spend(STEPS_PER_INSTRUCTION * (pattern.programSize() + source.length));
    allocate(SIZE.table * (16 + pattern.programSize()));
    return pattern;
  } catch (error) {
    if (error instanceof RE2JSException) fail(error.message);
    throw error;
  }
}

/** Each run has its own, as it keeps the patterns that the run has paid for. */
export function reModule(): Value {
  const cache = new Map<string, RE2JS>();

  function compiled(value: Value): RE2JS {
    const source = expectString(value, 'pattern');
    const pattern = cache.get(source) ?? compilePattern(source);
    cache.set(source, pattern);
    return pattern;
  }

  function compile(source: Value): Value {
    const pattern = compiled(source);
    allocate(4 * SIZE.table);
    const methods = OPERATIONS.map(([name, parameters, run]) => [
      name,
      () => builtin(name, parameters, (...args) => run(pattern, ...args)),
    ]);
    return new Struct(Object.fromEntries(methods), 'regexp', pattern.pattern());
  }

  const functions = OPERATIONS.map(([name, parameters, run]) => [
    name,
    builtin(`re.${name}`, `pattern, ${parameters}`, (source, ...args) => run(compiled(source), ...args)),
  ]);
  return namespace('re', {
    ...Object.fromEntries(functions),
    compile: builtin('re.compile', 'pattern, flags?', compile),
  });
}
