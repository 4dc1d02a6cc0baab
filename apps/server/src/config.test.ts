import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@veranda/testing';
import { expect, it } from 'vitest';
import { readConfig } from './config';

function fileOf(text: string) {
  const file = join(scratchFolder(), 'config.yaml');
  writeFileSync(file, text);
  return file;
}

it('lets the environment override single settings of every type, and keeps their neighbours', () => {
  const config = readConfig(fileOf('port: 1\npolling: {activeSeconds: 2, idleSeconds: 3}\nkustomize:\n'), {
    VERANDA_PORT: '8080',
    VERANDA_DEMO: 'false',
    VERANDA_POLLING_IDLE_SECONDS: '30',
    VERANDA_CONTROL_URL: 'git@git.example.com:a #b: c\n',
    VERANDA_CONTROL_BRANCH: '1.10',
    VERANDA_KUSTOMIZE_ALLOWED_HOSTS: '[a.example.com, "*.example.org"]',
    VERANDA_FUNCTIONS_EXECUTABLES: '{"check": ["/opt/check"]}',
    VERANDA_CLUSTERS: '- name: here\n  inCluster: true\n',
  });
  expect(config).toMatchObject({
    port: 8080,
    demo: false,
    polling: { activeSeconds: 2, idleSeconds: 30 },
    control: { url: 'git@git.example.com:a #b: c', branch: '1.10' },
    kustomize: { allowedHosts: ['a.example.com', '*.example.org'] },
    functions: { executables: { check: ['/opt/check'] } },
    clusters: [{ name: 'here', inCluster: true }],
  });
});

it('takes sign-in from the environment alone, digits in a secret as text', () => {
  const config = readConfig(undefined, {
    VERANDA_PUBLIC_URL: 'https://veranda.example.com',
    VERANDA_SIGN_IN_ISSUER: 'https://id.example.com',
    VERANDA_SIGN_IN_CLIENT_ID: '0123',
    VERANDA_SIGN_IN_SESSION_SECRET: '1'.repeat(32),
    VERANDA_ROLES: '[{role: admin, groups: [platform]}]',
  });
  expect(config).toMatchObject({
    signIn: { clientId: '0123', sessionSecret: '1'.repeat(32) },
    roles: [{ role: 'admin' }],
  });
});

it("passes over empty variables, others' variables, and the link to a Service named veranda", () => {
  const environment = { VERANDA_HOST: '', VERANDA_SERVICE_PORT: '80', VERANDA_PORT: 'tcp://10.0.0.1:80' };
  expect(readConfig(undefined, environment)).toEqual(readConfig(undefined, {}));
});

it.each([
  [{ VERANDA_PORT: 'eighty' }, /^VERANDA_PORT: port: .*number/],
  [{ VERANDA_CLUSTERS: '[{name: a, inCluster: true, colour: red}]' }, /^VERANDA_CLUSTERS: .*colour: This is not a/],
  [{ VERANDA_CLUSTERS: '[{' }, /VERANDA_CLUSTERS:1/],
  [{ VERANDA_CONTROL_BRANCH: 'main' }, /^The environment: control.url: /],
])('names the variable at fault in %j', (environment, message) => {
  expect(() => readConfig(undefined, environment)).toThrow(message);
});

it("still reports the file's own faults with their lines", () => {
  expect(() => readConfig(fileOf('demo: true\npolling: often\n'), { VERANDA_POLLING_IDLE_SECONDS: '1' })).toThrow(
    /config.yaml:2: polling: /,
  );
});

it.each([
  ['control:\n  branch: main\n', ':1: control.url: This is missing'],
  ['demo: true\nroles:\n# - role: admin\n', ':2: roles: This has no value'],
  ['control: {url: a, branch: 1.10}\n', 'control.branch: This must be text. Put it in quotes'],
  ['port: "8080"\n', 'port: This must be a number, without quotes'],
  ['demo: "false"\n', 'demo: This must be true or false'],
])('gives the remedy for %j', (text, message) => {
  expect(() => readConfig(fileOf(text), {})).toThrow(message);
});
