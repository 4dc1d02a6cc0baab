import { openShops, reconciledSites, rolloutOf, runJob } from '../support/fleet';
import { expect, test } from './support/fixtures';

const app = (image: string, args: string[], level: string, config: string) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: ${image}
          args:
${args.map((flag) => `            - ${flag}\n`).join('')}          env:
            - name: REGION
              value: north
${level}---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  app.yaml: |
${config.replace(/^(?=.)/gm, '    ')}`;
const level = (source: string) => `            - name: LOG_LEVEL\n              ${source}\n`;
const REFERENCE = level('valueFrom: {configMapKeyRef: {name: params, key: level}}');

test('a choice resolves only the flags, fields and keys that clash', async ({ page, api }) => {
  await Promise.all([api.register('blueprints'), api.register('sites')]);
  const v1 = await api.publish(await api.create('blueprints/web/one'), {
    'app.yaml': app('a.test/web:1', ['--port=80', '--workers=4'], '', 'port: 80\nlog: info\n'),
  });
  const site = await api.publish(await api.create('sites/edge/one', { type: 'clone', from: v1.id }), {
    'app.yaml': app(
      'mirror.test/web:1',
      ['--port=80', '--workers=1', '--site=edge'],
      level('value: debug'),
      'port: 80\nlog: debug\nqueue: 16\n',
    ),
  });
  const v2 = await api.publish(await api.create('blueprints/web/two', { type: 'copy', from: v1.id }), {
    'app.yaml': app('a.test/web:2', ['--port=81', '--workers=8'], REFERENCE, 'queue: 4\nport: 81\nlog: info\n'),
  });
  const draft = await api.create('sites/edge/upgrade', { type: 'upgrade', from: site.id, to: v2.id });
  await page.goto(`/revisions/${draft.id}/conflicts`);
  const conflict = page.getByRole('region', { name: 'Conflict', exact: true });

  await expect(conflict).toContainText('Upstream raised the flag --workers to 8; this site set 1');
  await expect(page.getByRole('button', { name: 'Keep both' })).toHaveCount(0);
  await page.getByRole('button', { name: 'Take upstream' }).click();
  await expect(conflict).toContainText('value and valueFrom exclude each other');
  await page.getByRole('button', { name: 'Take upstream' }).click();
  await expect(conflict).toContainText('Upstream set queue to 4; this site set 16');
  await page.getByRole('button', { name: 'Keep this site' }).first().click();
  await expect(page.getByRole('heading', { name: 'All conflicts are resolved' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Checks' })).toContainText('which gives mirror.test/web:2');

  const { 'app.yaml': text } = await api.files(draft);
  expect(text.replace(/ # kpt-merge.*|\n.*annotations:\n.*upstream-identifier.*/g, '')).toBe(
    app(
      'mirror.test/web:2',
      ['--port=81', '--workers=8', '--site=edge'],
      REFERENCE,
      'port: 81\nlog: debug\nqueue: 16\n',
    ),
  );
});

test("a rollout's review shows what its merges noticed", async ({ page, api }) => {
  await api.register('sites', { deployment: true });
  const update = await openShops(api, [{ repositories: [{ name: 'sites', packageNames: ['lyon', 'oslo'] }] }], () => [
    ['deployment.yaml', '- name: app', '- name: server'],
  ]);
  await runJob(api, rolloutOf(update, await reconciledSites(api)));
  await page.goto('/fleet/review');
  await expect(page.getByText('server was taken to be the former app')).toHaveCount(1);
});
