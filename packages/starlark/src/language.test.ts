import { describe, expect, it } from 'vitest';
import { runScript, StarlarkError } from './index';

const PRELUDE = `load("encoding/json.star", "json"); load("encoding/base64.star", "base64"); load("re.star", "re"); load("math.star", "math"); load("http.star", "http")\n`;

/** The last part of `code` is an expression. Gives its repr, or `!` and the reason for the error. */
function outcome(code: string) {
  const lines = code.split(' ⏎ ');
  let printed = '';
  const source = [...lines.slice(0, -1), `print(repr((${lines.at(-1)})))`].join('\n');
  try {
    runScript(PRELUDE + source, { print: (text) => (printed = text) });
    return printed;
  } catch (error) {
    if (!(error instanceof StarlarkError)) throw error;
    return `! ${error.reason}`;
  }
}

/** A case on each line, as `code → outcome`, where ⏎ breaks a line. An error need only start as given. */
function cases(title: string, table: string) {
  const rows = table.trim().split('\n');
  describe(title, () => {
    it.each(rows.map((row) => row.split(' → ')))('%s', (code, expected) => {
      const actual = outcome(code);
      expect(expected.startsWith('!') ? actual.slice(0, expected.length) : actual).toBe(expected);
    });
  });
}

cases(
  'lexical elements and grammar',
  String.raw`
0x1F, 0o17, 0b11, 1., .5, 1e3 → (31, 15, 3, 1.0, 0.5, 1000.0)
"\x41\101\u0041\n", r"\n", '''a"b''', b"\xff" → ("AAA\n", "\\n", "a\"b", b"\xff")
x = 1 + \ ⏎ 2; y = 4 # note ⏎ x, y → (3, 4)
012 → ! obsolete form of octal
"\d" → ! invalid escape sequence
1 < 2 < 3 → ! comparisons do not chain
class = 1 ⏎ 0 → ! 'class' is a reserved word
if 1: ⏎     pass ⏎   pass ⏎ 0 → ! unindent does not match
1 + 2 * 3 << 1 | 1, not 1 == 2, -2 * 3, 1 if 0 else 2 → (15, True, -6, 2)
len(x=1, 2) → ! positional argument may not follow keyword
def f(a=1, b): pass ⏎ 0 → ! required parameter may not follow optional
`,
);

cases(
  'names and statements',
  `
def f(): return nope ⏎ fail("ran") ⏎ 0 → ! undefined: nope
x = 1 ⏎ def f(): x += 1 ⏎ f() → ! local variable x referenced before assignment
len = len("abc") ⏎ len → 3
x = 1 ⏎ y = [x for x in [x + 1]] ⏎ x, y → (1, [2])
break ⏎ 0 → ! break not in a loop
def f(): load("re.star", "re") ⏎ 0 → ! load statement within a function
n = 0 ⏎ while True: ⏎  n += 1 ⏎  if n < 3: continue ⏎  elif n == 3: break ⏎ n → 3
for a, [b, c] in [(1, (2, 3))]: pass ⏎ a, b, c → (1, 2, 3)
a, b = 1, 2, 3 ⏎ 0 → ! too many values to unpack
a = [1]; b = a; b += (2,); d = {"k": 1}; d["k"] <<= 2 ⏎ a, d → ([1, 2], {"k": 4})
s = "a"; s += "b"; t = s; s += "c"; s += s ⏎ t, (lambda: s)() → ("ab", "abcabc")
l = [1] ⏎ for x in l: l.append(x) ⏎ 0 → ! append: cannot append to list during iteration
d = {1: 1} ⏎ [d.pop(k) for k in d] → ! pop: cannot delete from dict during iteration
l = [1] ⏎ for x in l: break ⏎ l.pop() → 1
{x: y for x in range(3) if x for y in [x * 2]} → {1: 2, 2: 4}
`,
);

cases(
  'functions',
  `
def f(a, b=2, *c, d, **e): return a, b, c, d, e ⏎ f(1, d=4), f(d=0, *[1, None, 3], **{"z": 5}) → ((1, 2, (), 4, {}), (1, None, (3,), 0, {"z": 5}))
def f(a, *, b): pass ⏎ f(1, 2) → ! function f accepts 1 positional argument (2 given)
def f(a, b): pass ⏎ f() → ! function f missing 2 arguments (a, b)
def f(a): pass ⏎ f(1, a=2) → ! function f got multiple values
def f(l=[]): l.append(1); return l ⏎ f() ⏎ f() → [1, 1]
def f(): ⏎  g = lambda: x ⏎  x = 7 ⏎  return g ⏎ f()() → 7
def f(n): return n * f(n - 1) if n else 1 ⏎ f(22) → 1124000727777607680000
`,
);

cases(
  'numbers',
  `
-7 // 2, -7 % 2, 7 % -2, 7 / 2, -7.0 // 2, ~5, -1 >> 70 → (-4, 1, -1, 3.5, -4.0, -6, -1)
9007199254740991 + 2, (1 << 53) + 1 > float(1 << 53) → (9007199254740993, True)
1 // 0 → ! floored division by zero
True + 1 → ! unknown binary op: bool + int
1e6, 1e-5, -0.0, float("-Inf"), float("nan") == float("nan") → (1e+06, 1e-05, -0.0, -inf, True)
int("-0x10", 0), int("z", 36), int(-2.9), int("007"), abs(-3) → (-16, 35, -2, 7, 3)
int("1.5") → ! int: invalid literal with base 10
`,
);

cases(
  'strings',
  String.raw`
"hello"[1:-1], "hello"[::-2], "hello"[-1], len("é😀"), list("é😀".codepoint_ords()) → ("ell", "olh", "o", 3, [233, 128512])
"%s %r %d %X %c %% %f %e" % ("a", "a", 2.5, 255, 65, 0.0078125, 10) → "a \"a\" 2 FF A % 0.007812 1.000000e+01"
"%(k)s" % {"k": None}, "{1}{0!r}{k}{{".format("a", 2, k=3) → ("None", "2\"a\"3{")
"%s %s" % 1 → ! not enough arguments
"{}{0}".format(1) → ! format: cannot switch
" a b  c ".split(None, 1), "a.b.c".rsplit(".", 1), "a\nb\n".splitlines(True) → (["a", "b  c "], ["a.b", "c"], ["a\n", "b\n"])
"a=b=c".partition("="), "a=b=c".rpartition("="), "xax".strip("x"), " a ".lstrip() → (("a", "=", "b=c"), ("a=b", "=", "c"), "a", "a ")
"banana".find("an", 2), "banana".rindex("a"), "banana".count("a"), "ab".replace("", "$&", 2) → (3, 5, 3, "$&a$&b")
"aB cD".title(), "aB".capitalize(), "ßé".upper(), "Ab Cd".istitle(), "".isdigit() → ("Ab Cd", "Ab", "ßÉ", True, False)
"abc".startswith(("x", "ab")), "abc".removesuffix("c"), "-".join("ab".elems()), hash("ab") → (True, "ab", "a-b", 3105)
len("ab".elems()), "ab".elem_ords()[-1] → (2, 98)
" a ".strip(""), "😀a😁".strip("😀") → ("a", "a😁")
[c for c in "ab"] → ! string value is not iterable
list(bytes("é").elems()), str(b"a" * 2), 97 in b"a" → ([195, 169], "aa", True)
`,
);

cases(
  'collections',
  `
l = [1, 2, 3]; l.insert(-1, 9); l.remove(1); l.extend(l) ⏎ l.pop(0), l.index(2), l → (2, 2, [9, 3, 2, 9, 3])
[1][1] → ! list index 1 out of range
{1: "a", (1, "b"): 2}[1.0], {(1, 2): 3}[1.0, 2], {1 << 70: 4}[float(1 << 70)], True in {1: 1} → ("a", 3, 4, False)
[] in {1: 1}, ([],) in {}, (1,) in {(1,): 0} → (False, False, True)
{[]: 1} → ! unhashable type: list
{1: 1, 1: 2} → ! duplicate key: 1
d = dict([(2, None)], a=1); d.setdefault("b", 3) ⏎ d.get(2, 5), d.popitem(), d | {"a": 0} → (None, (2, None), {"a": 0, "b": 3})
a = set([1, 2]); b = set([2, 3]) ⏎ a | b, a & b, a - b, a ^ b, a < b → (set([1, 2, 3]), set([2]), set([1]), set([1, 3]), False)
s = set([1]); s.update([2], [3]); s.discard(9) ⏎ s.remove(1), s.pop(), s → (None, 2, set([3]))
range(10)[::-3], len(range(1, 10, 4)), 5 in range(1, 10, 4) → (range(9, -1, -3), 3, True)
sorted(["bb", "c", "a"], key=len, reverse=True), max(1, 2.5), min([(1, 2), (1,)]) → (["bb", "c", "a"], 2.5, (1,))
zip([1, 2], range(1 << 50)), enumerate(["a"], 1), any([]), all([]) → ([(1, 0), (2, 1)], [(1, "a")], False, True)
l = []; l.append({1: l}) ⏎ l → [{1: [...]}]
1 < "a" → ! int < string not implemented
`,
);

cases(
  'isolation from JavaScript',
  `
[hasattr(x, n) for x in ["", len, json] for n in ["constructor", "__proto__"]] → [False, False, False, False, False, False]
{}.constructor → ! dict has no .constructor
toString → ! undefined: toString
load("constructor", "name") ⏎ 0 → ! cannot load constructor
load("re.star", "valueOf") ⏎ 0 → ! load: name valueOf not found
re.sub("a", "<$constructor>", "a"), json.decode('{"__proto__": 1}') → ("<>", {"__proto__": 1})
`,
);

cases(
  'modules',
  String.raw`
json.encode({"b": (1.0, None), "a": 1 << 64}) → "{\"a\":18446744073709551616,\"b\":[1.0,null]}"
json.decode('{"2": 1.0, "1": [9007199254740993]}'), json.decode("[1,]", 0) → ({"2": 1.0, "1": [9007199254740993]}, 0)
json.indent('{"a":[],"b":[1]}', indent=" ") → "{\n \"a\": [],\n \"b\": [\n  1\n ]\n}"
l = []; l.append(l) ⏎ json.encode(l) → ! json.encode: cycle
base64.encode("é?>"), base64.encode("é?>", encoding="url_raw"), base64.decode("w6k="), base64.decode("/w==") → ("w6k/Pg==", "w6k_Pg", "é", b"\xff")
base64.decode("w6k") → ! base64.decode: illegal base64 data
re.search("b+", "abb"), re.match("(a)(x)?", "ba"), re.compile("a*").findall("baac") → ([1, 3], [("a", "a", "")], ("", "aa", ""))
re.split(",", "a,b,c", 2), re.sub("(?P<n>a)(b)", "$2-$n$$", "abab") → (("a", "b,c"), "b-a$b-a$")
re.search("^(a+)+$", "a" * 5000 + "b") → None
re.compile("(") → ! re.compile: error parsing regexp
math.ceil(1.2), math.round(-2.5), math.pow(2, 3), math.remainder(7, 2), math.gamma(5) → (2, -3.0, 8.0, -1.0, 24.0)
http.get("x") → ! module http.star is not available
`,
);
