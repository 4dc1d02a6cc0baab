import { bareRepository, Checkout, git } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { referenceFor } from '../revisions/compare/compare';
import { upstreamVersions } from '../revisions/merges/upstream-versions';
import { type Harness, startHarness } from '../testing/harness';
import { newerRelease } from './releases';
import { latestOf, type Revision } from './revision';
import { upstreamStatus } from './upstream-status';

const KPTFILE = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: package\n';

/** A repository with a commit for each entry, `<folder> <tags…>`, that changes that folder. */
function catalogWith(...commits: string[]): string {
  const checkout = new Checkout(bareRepository());
  for (const [at, entry] of commits.entries()) {
    const [folder, ...tags] = entry.split(' ');
    checkout.commit({ [`${folder}/Kptfile`]: KPTFILE, [`${folder}/notes.txt`]: `${at}\n` });
    for (const tag of tags) checkout.git('tag', '--message=Release', tag);
  }
  checkout.push('--tags');
  return checkout.remote;
}

async function start(url: string, isRegistered = true) {
  const veranda = await startHarness();
  await veranda.register('sites');
  if (isRegistered) await veranda.register('catalog', { url });
  let sites = 0;
  const siteOn = (folder: string, ref: string): Promise<Revision> =>
    veranda.create(`sites/site-${++sites}/first`, { type: 'import', address: `file://${url}//${folder}?ref=${ref}` });
  return { veranda, siteOn };
}

/** The dialog's choices, with `*` on the upgrade that waits. */
async function choices({ deps }: Harness, site: Revision): Promise<string[]> {
  return (await upstreamVersions(deps, site)).map(
    ({ ref, current, moved, order, suggested }) =>
      `${suggested ? '*' : ''}${ref} ${current ? 'current' : moved ? 'moved' : order}`,
  );
}

describe.each([
  ['a registered upstream', true],
  ['an upstream that is not registered', false],
])('%s', (_name, isRegistered) => {
  it('offers only later commits, whatever the tags are called', async () => {
    const url = catalogWith('web web/v1', 'web web/v2.0.0', 'web web/v3.0.0', 'web web/v4.0.0-rc.1', 'web');
    const { veranda, siteOn } = await start(url, isRegistered);
    const offered = async (ref: string) => (await choices(veranda, await siteOn('web', ref))).join(', ');

    expect(await offered('v1')).toMatch(/\*web\/v3.0.0 newer.*web\/v1 current, main newer$/);
    expect(await offered('v3.0.0')).toBe(
      'web/v4.0.0-rc.1 newer, web/v3.0.0 current, web/v2.0.0 older, web/v1 older, main newer',
    );
    expect(await offered('main')).toMatch(/^main current(, [^*,]+ older){4}$/);
  });

  it('offers tags in other spellings, and none of another package', async () => {
    const url = catalogWith(
      'catalog/bucket bucket-blueprint-v0.4.4',
      'catalog/bucket bucket-blueprint-v0.4.5',
      'catalog/bucket',
      'catalog/redis-bucket redis-bucket-blueprint-v0.5.0',
    );
    const { veranda, siteOn } = await start(url, isRegistered);
    const site = await veranda.publish(await siteOn('catalog/bucket', 'bucket-blueprint-v0.4.4'));
    expect(await choices(veranda, site)).toEqual([
      '*bucket-blueprint-v0.4.5 newer',
      'bucket-blueprint-v0.4.4 current',
      'main newer',
    ]);
    const ref = 'bucket-blueprint-v0.4.5';
    expect((await upstreamStatus(veranda.deps, site)).newer?.ref).toBe(isRegistered ? ref : undefined);

    const upgraded = await veranda.create('sites/site-1/up', { type: 'upgrade', from: site.id, ref });
    expect((await veranda.texts(upgraded))['notes.txt']).toBe('1\n');
    expect((await upstreamStatus(veranda.deps, upgraded)).newer).toBeUndefined();
  });

  it('tells of a tag that has moved, and calls it an upgrade only if it moved forward', async () => {
    const url = catalogWith('web', 'web web/v1', 'web', 'db');
    const { veranda, siteOn } = await start(url, isRegistered);
    const site = await siteOn('web', 'v1');
    const after = async (commit: string) => {
      git(url, 'tag', '--force', 'web/v1', commit);
      await veranda.refresh();
      return [(await choices(veranda, site))[0], (await upstreamStatus(veranda.deps, site)).moved];
    };
    expect(await after('main')).toEqual(['*web/v1 moved', isRegistered]);
    expect(await after('main~3')).toEqual(['web/v1 moved', isRegistered]);
    expect(await after('main~2')).toEqual(['web/v1 current', false]);
  });
});

it('takes the latest release from the commits, for lists and for the fleet', async () => {
  const url = catalogWith('web web/v1', 'web web/v3.0.0', 'web web/before-migration', 'db db/v3.0.0', 'db db/v1');
  const { veranda, siteOn } = await start(url);
  const { packages } = await veranda.deps.catalog.repository('catalog');
  const offers = (name: string) => packages.get(name)?.map((it) => [it.label, newerRelease(it)?.label]);
  expect(offers('web')).toEqual([
    ['web (v3.0.0)', undefined],
    ['web v1', 'web (v3.0.0)'],
    ['web (before-migration)', undefined],
    ['web (main)', undefined],
  ]);
  const compared = packages.get('web')?.map(async (it) => (await referenceFor(veranda.deps, it, undefined))?.label);
  expect(await Promise.all(compared ?? [])).toEqual(['web v1', undefined, 'web (v3.0.0)', 'web (v3.0.0)']);
  expect(latestOf(packages.get('db') ?? [])?.label).toBe('db v1');

  const newerThan = async (ref: string) =>
    (await upstreamStatus(veranda.deps, await siteOn('web', ref))).newer?.revision?.label;
  expect([await newerThan('v1'), await newerThan('v3.0.0'), await newerThan('main')]).toEqual([
    'web (v3.0.0)',
    undefined,
    undefined,
  ]);
});

it('does not offer a later fix of an earlier release', async () => {
  const { veranda, siteOn } = await start(catalogWith('web web/v1.9.0', 'web web/v2.0.0', 'web web/v1.9.1'));
  expect((await upstreamStatus(veranda.deps, await siteOn('web', 'v2.0.0'))).newer).toBeUndefined();
});

it('offers an unchanged folder the next tag of its numbering, and an overlay its branch once a base has changed', async () => {
  const checkout = new Checkout(catalogWith('web v1', 'base v2'));
  checkout.commit({
    'prod/kustomization.yaml': 'resources: [../base]\n',
    'base/kustomization.yaml': 'resources: []\n',
  });
  checkout.push();
  const { veranda, siteOn } = await start(checkout.remote, false);
  const [onTag, onBranch, overlay] = [
    await siteOn('web', 'v1'),
    await siteOn('web', 'main'),
    await siteOn('prod', 'main'),
  ];
  checkout.commit({ 'base/kustomization.yaml': 'namePrefix: new-\n' });
  checkout.push();
  const firsts = [onTag, onBranch, overlay].map(async (site) => (await choices(veranda, site))[0]);
  expect(await Promise.all(firsts)).toEqual(['*v2 newer', 'main current', '*main newer']);
});
