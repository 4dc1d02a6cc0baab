import { Buffer } from 'node:buffer';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BodyOf, Job, Revision } from '@veranda/api';
import type { ValueMap } from '@veranda/krm';
import { git, policyYaml, scratchFolder } from '@veranda/testing';
import { vi } from 'vitest';
import type { Client } from './client';
import { apply, configMapYaml, setYaml, targetOf, variantYaml } from './variants';

/** Both ends are marked, since a message may quote only a part. */
const planted = (name: string): string => `PLANTED-${name}-xqxq`;
const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** A planted value, a short one, or the beginning of one in base64. */
export const PLANTED = new RegExp(`PLANTED|xqxq|\\bzq\\d\\b|${base64('PLANTED').slice(0, 8)}`);

const LOCAL = 'annotations: {config.kubernetes.io/local-config: "true"}';

function database(round: string, pin: number): Record<string, string> {
  const password = planted(`password-${round}`);
  return {
    Kptfile: `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: db
pipeline:
  mutators:
    - image: apply-setters:v0.2
      configPath: setters.yaml
    - image: apply-setters:v0.2
      configMap:
        token: ${planted(`token-${round}`)}
`,
    'setters.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  ${LOCAL}
data:
  password: ${password}
  pin: zq${pin}
`,
    'secret.yaml': `apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  # In clear, ${planted(`encoded-${round}`)}
  encoded: ${base64(planted(`encoded-${round}`))}
stringData:
  # before: ${planted('retired')}
  password: unset # kpt-set: \${password}
  pin: unset # kpt-set: \${pin}
  token: unset # kpt-set: \${token}
  licence: unset # kpt-set: \${licence}
  config: |
    [client]
    key = ${planted(`key-${round}`)}
`,
    'licence.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: licence
  annotations:
    config.kubernetes.io/local-config: "true"
    kpt.dev/config-injection: optional
data:
  licence: none
`,
    'client.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: client
data:
  pin: unset # kpt-set: \${pin}
  dsn: postgres://app:${password}@db/app
`,
    'README.md': `Set it so:\n\n\`\`\`yaml\nkind: Secret\nstringData:\n  other: ${planted('readme')}\n\`\`\`\n`,
  };
}

function overlay(round: string): Record<string, string> {
  return {
    'kustomization.yaml': `resources: [list.json]
secretGenerator:
  - name: generated
    literals: [a=${planted(`literal-${round}`)}, b=zq9]
    envs: [db.env]
    files: [key=private.pem]
patches:
  - target: {kind: Secret, name: listed}
    path: patch.yaml
  - target: {kind: Secret, name: listed}
    patch: |
      - op: add
        path: /data/inline
        value: ${base64(planted(`inline-${round}`))}
`,
    'db.env': `USER=app\nPASSWORD=${planted(`env-${round}`)}\n`,
    'private.pem': `${planted(`file-${round}`)}\n`,
    'patch.yaml': `- op: replace\n  path: /data/a\n  value: ${base64(planted(`patch-${round}`))}\n`,
    'list.json': JSON.stringify({
      apiVersion: 'v1',
      kind: 'List',
      items: [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'listed' }, data: { a: base64(planted(round)) } }],
    }),
  };
}

const TALKATIVE = `    - image: starlark:v0.4
      configMap:
        source: |
          for it in ctx.resource_list["items"]:
            if it["kind"] == "Secret":
              print(it["stringData"]["pin"])
              fail("too weak: " + it["stringData"]["password"])
`;

/** Its message quotes all the data of each Secret and ConfigMap. */
export function quotingPolicy(name: string): string {
  return policyYaml(name, 'false', {
    actions: ['Warn'],
    annotations: { 'veranda.dev/repositories': 'blueprints, sites' },
    rule: { apiGroups: [''], resources: ['secrets', 'configmaps'], operations: ['*'] },
    validation: {
      messageExpression: `[object == null ? oldObject : object].map(it, 'Quoted: ' + it.data.map(key, it.data[key]).join(' '))[0]`,
    },
  });
}

function siteEdits({
  Kptfile: _kptfile,
  'licence.yaml': _injected,
  ...files
}: Record<string, string>): Record<string, string> {
  return files;
}

const UPSTREAM = { repo: 'blueprints', package: 'db', revision: 1 };
const ends = (site: string): ValueMap => ({
  upstream: UPSTREAM,
  downstream: { repo: 'sites', package: site },
});
const setters = (configMap: Record<string, string>): ValueMap => ({ image: 'apply-setters:v0.2', configMap });

async function run(admin: Client, body: BodyOf<'POST /jobs'>): Promise<Job> {
  const { id } = await admin.call('POST /jobs', { body });
  const read = (): Promise<Job> => admin.call('GET /jobs/:id', { params: { id } });
  await vi.waitUntil(async () => (await read()).state === 'finished', { timeout: 60_000, interval: 100 });
  return read();
}

/**
 * Fills the repositories `blueprints` and `sites` with secrets in each place that can hold one, and in each state:
 * published, changed, deleted, in conflict, failing and unreadable.
 */
export async function plantSecrets(admin: Client): Promise<void> {
  const [, sitesUrl] = await Promise.all([admin.register('blueprints'), admin.register('sites', { deployment: true })]);
  const v1 = await admin.publish(await admin.create('blueprints/db/one'), database('first', 1));
  const fromSource = { image: 'apply-setters:v0.2', configPath: 'licence.yaml' };
  await apply(
    admin,
    quotingPolicy('quotes'),
    configMapYaml('north-licence', { licence: planted('source') }),
    variantYaml('north', {
      ...ends('north'),
      injectors: [{ name: 'north-licence' }],
      pipeline: { mutators: [fromSource] },
    }),
    variantYaml('south', { ...ends('south'), pipeline: { mutators: [setters({ licence: 'zq5' })] } }),
    setYaml('stores', {
      upstream: UPSTREAM,
      targets: [
        {
          repositories: [{ name: 'sites', packageNames: ['east', 'west'] }],
          template: { pipeline: { mutators: [setters({ licence: planted('set') })] } },
        },
      ],
    }),
  );
  const { items } = await admin.call('GET /variants');
  const [edited, upgraded] = [siteEdits(database('site', 3)), siteEdits(database('second', 2))];
  for (const { name, downstream } of items) {
    const draft = await targetOf(admin, name);
    const files = { north: edited, west: upgraded }[downstream.package];
    await admin.publish(draft, files);
  }
  const v2 = await admin.publish(
    await admin.create('blueprints/db/two', { type: 'copy', from: v1.id }),
    database('second', 2),
  );
  await run(admin, { action: 'rollout', variants: items.map(({ name }) => name), to: v2.id });

  const south = await targetOf(admin, 'south');
  const failing = await admin.save(south, {
    Kptfile: (await admin.files(south)).Kptfile?.replace('  mutators:\n', `  mutators:\n${TALKATIVE}`) ?? '',
  });
  await run(admin, {
    action: 'propose',
    revisions: [{ variant: 'south', id: failing.id, version: failing.version }],
  });

  const copy = (name: string, from: string): Promise<Revision> => admin.create(name, { type: 'copy', from });
  await admin.save(await copy('blueprints/db/deleted', v2.id), { 'secret.yaml': null });
  await admin.save(await copy('blueprints/db/broken', v2.id), {
    'secret.yaml': `kind: Secret\nstringData:\n  a: "${planted('unclosed')}\n b: [zq6\n`,
    'setters.yaml': `data:\n  pin: zq7\n password: ${planted('misaligned')}\n`,
    'retired.yaml': `# kind: Secret\n# stringData:\n#   a: ${planted('commented')}\n`,
  });

  const built = await admin.publish(await admin.create('sites/overlay/one'), overlay('first'));
  await admin.step('propose', await admin.save(await copy('sites/overlay/two', built.id), overlay('second')));
  const mispatched = await copy('sites/overlay/mispatched', built.id);
  await admin.replace(mispatched, 'patch.yaml', '/data/a', '/data/absent/a');

  const work = scratchFolder();
  git(work, 'clone', '--quiet', sitesUrl, '.');
  writeFileSync(
    join(work, 'overlay/saved.yaml'),
    Buffer.from(`\uFEFFkind: Secret\nstringData:\n  a: ${planted('wide')}\n`, 'utf16le'),
  );
  git(work, 'add', '.');
  git(work, 'commit', '--quiet', '-m', 'Add a Secret');
  git(work, 'push', '--quiet');
  await admin.call('POST /repositories/:name/refresh', { params: { name: 'sites' } });
}
