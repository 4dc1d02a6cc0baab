import { afterAll, beforeAll, expect, it } from 'vitest';
import { runJob } from '../support/fleet';
import { WEB } from '../support/samples';
import type { Server } from '../support/server';
import { clientFor, startTeam } from '../support/team';

const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: correct-horse-battery\n';
const [north, south] = [
  { repository: 'north', package: 'web' },
  { repository: 'south', package: 'web' },
];

let server: Server;
beforeAll(async () => {
  server = await startTeam({
    admin: [{ role: 'admin' }],
    viewer: [{ role: 'viewer' }],
    northerner: [{ role: 'author', repositories: ['north'] }],
  });
  const admin = clientFor(server, 'admin');
  for (const name of ['north', 'south']) {
    await admin.register(name);
    await admin.publish(await admin.create(`${name}/web/first`), { ...WEB, 'db.yaml': SECRET });
  }
});
afterAll(() => server.stop());

it('runs a function on each package, into the setter that would undo it', async () => {
  const admin = clientFor(server, 'admin');
  const configMap = { name: 'example.com/web', newTag: '1.10' };
  const job = await runJob(admin, {
    action: 'edit',
    packages: [north, south],
    workspace: 'bump',
    function: { image: 'gcr.io/kpt-fn/set-image:v0.1.1', configMap },
  });
  expect(job.items.map(({ state, revision }) => [state, revision])).toEqual([
    ['done', 'north.web.bump'],
    ['done', 'south.web.bump'],
  ]);
  const files = await admin.files({ id: 'north.web.bump' });
  expect(files['deployment.yaml']).toContain('image: example.com/web:1.10 #');
  expect(files['setters.yaml']).toContain('tag: "1.10"');
  expect(files.Kptfile).not.toContain('set-image');
});

it('needs an author in each repository, and a viewer of the draft whose change it applies', async () => {
  const author = clientFor(server, 'northerner');
  const label = { key: 'a', value: 'b' };
  const change = { revision: 'south.web.first', version: 'any' };
  for (const body of [
    { packages: [north, south], label },
    { packages: [north], change },
  ]) {
    expect((await author.send('POST /edits/preview', { body })).status).toBe(403);
    expect((await author.send('POST /jobs', { body: { ...body, action: 'edit', workspace: 'no' } })).status).toBe(403);
  }
  expect((await author.call('POST /edits/preview', { body: { packages: [north], label } })).items).toMatchObject([
    { status: 'changed' },
  ]);
});

it('keeps a secret that a script quotes out of the job', async () => {
  const script = {
    source: 'fail([r for r in ctx.resource_list["items"] if r["kind"] == "Secret"][0]["stringData"]["password"])',
  };
  const { id } = await runJob(clientFor(server, 'northerner'), {
    action: 'edit',
    packages: [north],
    workspace: 'loud',
    script,
  });
  const { items } = await clientFor(server, 'viewer').call('GET /jobs/:id', { params: { id } });
  expect(items).toMatchObject([{ state: 'failed', message: expect.stringContaining('‹secret›') }]);
});
