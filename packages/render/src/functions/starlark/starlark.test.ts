import { describe, expect, it } from 'vitest';
import { renderStep } from '../step.test-support';

const APP = `apiVersion: v1
kind: Secret
metadata:
  name: a
size: 1.0 # kpt-set: \${size}
mode: 0755
big: 9007199254740993
`;
const run = (script: string, tag = 'v0.5.0') =>
  renderStep({ image: `starlark:${tag}`, configPath: 'script.yaml', selectors: [{ kind: 'Secret' }] }, APP, {
    'script.yaml': `---\n# A script\napiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata:\n  name: s\nsource: |\n${script.replace(/^/gm, '  ')}\n`,
  });
const printed = async (script: string) => (await run(script)).steps[0].log;

describe('starlark', () => {
  it('changes only the bytes of what the script changes, and cites the script', async () => {
    const { texts, origins } = await run('ctx.resource_list["items"][0]["type"] = "on"');
    expect(texts['app.yaml']).toBe(`${APP}type: "on"\n`);
    expect(origins).toMatchObject([{ path: ['type'], sources: [{ place: { file: 'script.yaml', line: 7 } }] }]);
  });

  it('offers no environment, and schemas without descriptions', async () => {
    const definition = 'ctx.open_api["definitions"]["io.k8s.api.core.v1.Secret"]';
    expect(await printed(`print(ctx.environment, ${definition}["properties"]["type"])`)).toBe(
      '{} {"type": "string"}\n',
    );
  });

  it('reads YAML as Kubernetes does, and writes it with sorted keys', async () => {
    const script =
      'load("encoding/yaml.star", "yaml")\nprint(yaml.dumps(yaml.loads("---\\nz: [on, \'1\']\\na: {c: 1, b: ~}")))';
    expect(await printed(script)).toBe('a:\n  b: null\n  c: 1\nz:\n- true\n- "1"\n\n');
  });

  it('matches resources with krmfn, which v0.3 lacks', async () => {
    const script = `load("krmfn.star", "krmfn")
r = ctx.resource_list["items"][0]
print(krmfn.match_gvk(r, "v1", "Secret"), krmfn.match_gvk(r, "v2", "Secret"), krmfn.match_name(r, "b"), krmfn.match_namespace(r, ""))`;
    expect(await printed(script)).toBe('True False False True\n');
    expect((await run(script, 'v0.3')).report).toContain('cannot load krmfn.star');
  });

  it.each([
    ['x = 1\ny = (', /Line \d of the script/],
    ['def f():\n  fail("no", 1)\nf()', /Line 2 of the script: fail: no 1/],
    ['load("encoding/yaml.star", "yaml")\nyaml.loads("a: [")', /Line 2 of the script: yaml.loads: /],
    ['load("krmfn.star", "krmfn")\nkrmfn.match_name(1, "a")', /Line 2 .*must be a resource/],
    ['def f():\n  f()\nf()', /Line 2 .*endless recursion/],
    ['ctx.resource_list["items"][0]["x"] = len', /In `ctx.resource_list`: .*not data, at \["items"\]\[0\]\["x"\]/],
  ])('blames the script for %j', async (script, message) => {
    const { status, report, texts } = await run(script);
    expect(report).toMatch(/^script.yaml:\d+: /);
    expect(report).toMatch(message);
    expect([status, texts['app.yaml']]).toEqual(['failed', APP]);
  });

  it.each([
    ['fail("first")', 8],
    ['x = 1\n\n# A comment\nfail("fourth")\nx = 2', 11],
    ['x = 1\ny = (', 9],
  ])('points at the line of the file on which %j fails', async (script, line) => {
    expect((await run(script)).report).toMatch(new RegExp(`^script.yaml:${line}: `));
  });
});
