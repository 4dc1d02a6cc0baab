import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { computeHere, identityOf, parseYaml } from '@veranda/krm';
import { impactOf, type Reach, reachOf, reachOfUnbuilt } from '@veranda/targets';
import { bareRepository, Checkout, corpusPath, git, hasCorpus, hasProgram, scratchFolder } from '@veranda/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { inCheckout } from '../building/checkout';

const flags = () => ({ offline: true, cacheDir: scratchFolder() });

describe.skipIf(!hasCorpus() || !hasProgram('kustomize'))('a real monorepo', () => {
  it('has the recorded impact at each of its 40 steps', { timeout: 600_000 }, async () => {
    const recorded = JSON.parse(readFileSync(corpusPath('gitops', 'monorepo-expected.json'), 'utf8'));
    const folder = scratchFolder();
    git(folder, 'clone', '--quiet', '--no-checkout', corpusPath('gitops', 'monorepo.bundle'), '.');
    await inCheckout(folder, flags(), async (checkout, indexOf) => {
      let before = await indexOf(await checkout!.at('step-0'));
      for (let step = 1; step <= 40; step++) {
        const after = await indexOf(await checkout!.at(`step-${step}`));
        const reach = await reachOfUnbuilt(before, after);
        const tops = (await impactOf(computeHere, reach)).filter(({ target }) => target.kind === 'kustomize');
        const changed = tops
          .filter(({ status }) => status === 'changed')
          .map(({ target, difference }) => [
            target.path,
            Object.fromEntries(difference.resources.map((it) => [`${it.kind}/${it.namespace}/${it.name}`, it.change])),
          ]);
        const added = tops.filter((change) => !change.before).map(({ target }) => target.path);
        const expected = recorded[`step-${step}`];
        expect(Object.fromEntries(changed), `step ${step}`).toEqual(expected.changed);
        expect(added.sort(), `step ${step}`).toEqual(expected.newTops.sort());
        // Leaving ApplicationSets out must hide nothing. Building them all is slow, so the last steps stand for all.
        const names = (all: Reach[]) => all.map(({ target }) => target.name);
        if (step > 37) expect(names(reach)).toEqual(names(await reachOf(before, after)));
        before = after;
      }
      return 0;
    });
  });
});

describe.skipIf(!hasProgram('kustomize'))('the impact of a change', () => {
  const FOLDERS = ['a', 'a/in', 'b', 'c', 'c-2', 'd'];
  const folder = fc.record({
    base: fc.option(fc.nat(), { freq: 3 }),
    value: fc.nat(1),
    shared: fc.constantFrom('', 'generator', 'component'),
    comment: fc.boolean(),
  });
  const state = fc.record({ folders: fc.tuple(...FOLDERS.map(() => folder)), env: fc.nat(1), label: fc.nat(1) });
  type State = typeof state extends fc.Arbitrary<infer Value> ? Value : never;

  const up = (from: string) => '../'.repeat(from.split('/').length);
  const baseOf = ({ folders }: State, at: number) =>
    at === 0 || folders[at]!.base === null ? undefined : FOLDERS[folders[at]!.base % at]!;
  const filesOf = (now: State) => ({
    'shared/kustomization.yaml': `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {tier: t${now.label}}\n`,
    ...Object.fromEntries(
      now.folders.flatMap(({ value, shared, comment }, at) => {
        const [name, base] = [FOLDERS[at]!, baseOf(now, at)];
        // Kustomize takes a base above an overlay for a circle.
        const resources = ['map.yaml', ...(base && !name.startsWith(`${base}/`) ? [up(name) + base] : [])];
        const kustomization = {
          resources,
          ...(shared === 'component' && { components: [`${up(name)}shared`] }),
          ...(shared === 'generator' && { configMapGenerator: [{ name: `env-${at}`, envs: ['settings.env'] }] }),
        };
        return [
          [`${name}/kustomization.yaml`, JSON.stringify(kustomization)],
          [`${name}/settings.env`, `size=${now.env}\n`],
          [
            `${name}/map.yaml`,
            `${comment ? '# Note\n' : ''}apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map-${at}}\ndata: {value: v${value}}\n`,
          ],
        ];
      }),
    ),
  });

  /** Builds every top of the work tree with the real kustomize. */
  const everything = (checkout: Checkout) => {
    const used = FOLDERS.flatMap((name) => JSON.parse(checkout.read(`${name}/kustomization.yaml`)!).resources.slice(1));
    const tops = FOLDERS.filter((name) => !used.some((path: string) => path.replace(/^(\.\.\/)+/, '') === name));
    return new Map(
      tops.map((name) => {
        const { stdout, status, stderr } = spawnSync('kustomize', ['build', name], {
          cwd: checkout.folder,
          encoding: 'utf8',
        });
        expect(status, stderr).toBe(0);
        const values = parseYaml(stdout).parts.flatMap(({ document }) => document.value ?? []);
        return [name, new Map(values.map((value) => [identityOf(value).name, JSON.stringify(value)]))];
      }),
    );
  };

  it('equals building everything before and after', { timeout: 300_000 }, async () => {
    const edit = fc.record({ at: fc.nat(FOLDERS.length - 1), to: folder, env: fc.nat(1), label: fc.nat(1) });
    const law = fc.asyncProperty(state, edit, async (first, { at, to, ...rest }) => {
      const checkout = new Checkout(bareRepository());
      checkout.commit(filesOf(first));
      const before = everything(checkout);
      checkout.commit(filesOf({ ...rest, folders: first.folders.with(at, to) }));
      const after = everything(checkout);
      const expected = [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
        const [was, now] = [before.get(name), after.get(name)];
        const resources = [...new Set([...(was?.keys() ?? []), ...(now?.keys() ?? [])])].filter(
          (it) => was?.get(it) !== now?.get(it),
        );
        return resources.length > 0 ? [[name, !was ? 'added' : now ? 'changed' : 'removed', resources.sort()]] : [];
      });
      await inCheckout(checkout.folder, flags(), async (local, indexOf) => {
        const reach = await reachOfUnbuilt(
          await indexOf(await local!.at('HEAD^')),
          await indexOf(await local!.at('HEAD')),
        );
        const changes = await impactOf(computeHere, reach);
        expect(
          changes.map(({ target, status, difference }) => [
            target.name,
            status,
            difference.resources.map(({ name }) => name).sort(),
          ]),
        ).toEqual(expected);
        return 0;
      });
    });
    await fc.assert(law, { numRuns: 10, seed: 17 });
  });
});
