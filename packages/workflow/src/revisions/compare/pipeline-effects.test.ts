import { filesFromTexts, stringifyYaml } from '@veranda/krm';
import { diffPackages, formatSteps } from '@veranda/merge';
import { renderPackage } from '@veranda/render';
import { expect, it } from 'vitest';
import { attributeChanges } from './pipeline-effects';

const kptfile = (...mutators) =>
  stringifyYaml({ apiVersion: 'kpt.dev/v1', kind: 'Kptfile', metadata: { name: 'web' }, pipeline: { mutators } });
const setters = (size) => ({ image: 'apply-setters:v0.2', configMap: { size } });
const script = (line) => ({
  image: 'starlark:v0.5',
  configMap: { source: `for r in ctx.resource_list["items"]:\n  if r["kind"] == "App":\n    ${line}\n` },
});
const app = (spec) => `apiVersion: example.com/v1\nkind: App\nmetadata:\n  name: web\nspec:${spec}\n`;

/** Renders both versions, as saving does, and says who changed each field of the App. */
async function authors([oldSteps, oldSpec], [newSteps, newSpec]) {
  const saved = async (steps, spec) => {
    const result = await renderPackage(filesFromTexts({ Kptfile: kptfile(...steps), 'app.yaml': app(spec) }));
    expect(result.problems).toEqual([]);
    return result.files;
  };
  const [before, after] = [await saved(oldSteps, oldSpec), await saved(newSteps, newSpec)];
  const changes = await attributeChanges(renderPackage, before, after, diffPackages(before, after));
  return Object.fromEntries(
    changes.filter(({ file }) => file === 'app.yaml').map(({ path, setBy }) => [formatSteps(path), setBy]),
  );
}

const SIZE = '\n  size: s # kpt-set: ${size}';

it('tells a setter from a hand edit beside it', async () => {
  expect(await authors([[setters('s')], `${SIZE}\n  zone: a`], [[setters('l')], `${SIZE}\n  zone: b`])).toEqual({
    'spec.size': 'apply-setters:v0.2',
    'spec.zone': null,
  });
});

it('takes a list for a hand edit if any of its entries is one', async () => {
  const args = (flag) => `\n  args:\n    - s # kpt-set: \${size}\n    - ${flag}`;
  const before = [[setters('s')], args('a')];
  expect(await authors(before, [[setters('l')], args('a')])).toEqual({ 'spec.args': 'apply-setters:v0.2' });
  expect(await authors(before, [[setters('l')], args('b')])).toEqual({ 'spec.args': null });
});

it("takes adding or removing a setter's field for a hand edit", async () => {
  const [without, withIt] = ['\n  zone: a', `\n  zone: a${SIZE}`].map((spec) => [[setters('s')], spec]);
  expect([await authors(without, withIt), await authors(withIt, without)]).toEqual(
    Array(2).fill({ 'spec.size': null }),
  );
});

it('sees what a script sets and removes, and a hand edit on the same line', async () => {
  const steps = [script('r["spec"]["size"] = "l"'), script('r["spec"].pop("old", None)')];
  expect(await authors([[], ' {size: s, zone: a, old: 1}'], [steps, ' {size: s, zone: b, old: 1}'])).toEqual({
    'spec.size': 'starlark:v0.5',
    'spec.old': 'starlark:v0.5',
    'spec.zone': null,
  });
});
