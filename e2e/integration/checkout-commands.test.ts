import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { Checkout, git, hasProgram, policyYaml, scratchFolder, scratchFolderWith } from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { draftIn, remoteWith, SHOP } from '../support/gitops';
import { Server, VERANDA } from '../support/server';

const BASE = 'apps/catalog/base/deployment.yaml';

function veranda({ folder }: Checkout, ...args: string[]) {
  return spawnSync(process.execPath, [VERANDA, ...args, '--cache-dir', scratchFolder()], {
    cwd: folder,
    encoding: 'utf8',
  });
}

describe.skipIf(!hasProgram('kustomize', 'helm'))('in a checkout', () => {
  it('`targets` and `diff` give the same answers however the files were saved', () => {
    const answers = [(text: string) => text, (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`].map(
      (saved) => {
        const isOwn = (path: string) => !path.includes('/templates/');
        const checkout = new Checkout(
          remoteWith(
            Object.fromEntries(Object.entries(SHOP).map(([path, text]) => [path, isOwn(path) ? saved(text) : text])),
          ),
        );
        writeFileSync(join(checkout.folder, BASE), saved(SHOP[BASE]!.replace('1.8.2', '1.9.0')));
        writeFileSync(join(checkout.folder, 'charts/mailer/values-production.yaml'), saved('replicas: 4\n'));
        return [veranda(checkout, 'targets', '--json'), veranda(checkout, 'diff', 'HEAD', '--json')].map(({ stdout }) =>
          JSON.parse(stdout),
        );
      },
    );
    expect(answers[1]).toEqual(answers[0]);
    expect(answers[0]![1].targets.map(({ name }) => name)).toEqual([
      ...['dev', 'production', 'staging'].map((name) => `apps/catalog/overlays/${name}`),
      'charts/mailer#values-production.yaml',
    ]);
  });

  it('`check` in the folder of a base judges its overlays, and no other change', () => {
    const checkout = new Checkout(remoteWith(SHOP));
    const here = { folder: join(checkout.folder, 'apps/catalog/base') } as Checkout;
    writeFileSync(join(checkout.folder, 'charts/mailer/values-production.yaml'), 'replicas: [\n');
    expect(veranda(here, 'check', 'HEAD').status).toBe(0);
    writeFileSync(join(here.folder, 'kustomization.yaml'), 'resources: [gone.yaml]\n');
    expect(veranda(here, 'check', 'HEAD')).toMatchObject({ status: 1, stdout: expect.stringContaining('gone.yaml') });
  });

  it('`diff` tells by its exit code, and keeps text inert and secrets out of Markdown', () => {
    const checkout = new Checkout(remoteWith(SHOP));
    expect(veranda(checkout, 'diff', 'HEAD').status).toBe(0);
    expect(veranda(checkout, 'diff', 'no-such')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no revision "no-such"'),
    });
    const database = (round: string) => ({
      'db/kustomization.yaml': `secretGenerator: [{name: db, literals: [password=PLANTED-${round}]}]\ncommonAnnotations: {note: "\`\`\` @${round}"}\ngeneratorOptions: {disableNameSuffixHash: true}\n`,
    });
    checkout.commit(database('nobody'));
    checkout.commit(database('team'));
    const { status, stdout } = veranda(checkout, 'diff', 'HEAD^', 'HEAD', '--markdown');
    expect(status).toBe(1);
    expect(stdout).not.toMatch(/PLANTED|UExBTlRF/);
    expect(stdout).toContain('@team');
    expect(stdout.replace(/^(`{4,}).*\n[\s\S]*?^\1$/gm, '')).not.toContain('@team');
  });

  it('`check` blocks on a policy and on invalid output, names risks, and writes SARIF', () => {
    const OVERLAY = 'apps/orders/overlays/production/kustomization.yaml';
    const checkout = new Checkout(remoteWith(SHOP));
    const pinned = policyYaml('pinned', 'object.spec.template.spec.containers.all(c, !c.image.endsWith(":latest"))');
    const policies = scratchFolderWith(
      filesFromTexts({ 'pinned.yaml': `\uFEFF---\n${pinned}---\n`.replaceAll('\n', '\r\n') }),
    );
    const check = (...flags: string[]) => veranda(checkout, 'check', 'HEAD', ...flags);
    const write = (path: string, text: string) => writeFileSync(join(checkout.folder, path), text);

    write(
      OVERLAY,
      `${SHOP[OVERLAY]}images:\n  - name: ${/image: (.*):/.exec(SHOP['apps/orders/base/deployment.yaml']!)![1]}\n    newTag: latest\nlabels:\n  - pairs: {team: a}\n    includeSelectors: true\n`,
    );
    expect(check()).toMatchObject({ status: 0, stdout: expect.stringMatching(/risk: .*selector/) });
    const { status, stdout } = check('--policies', policies, '--sarif');
    const line = SHOP[OVERLAY]!.split('\n').length + 2;
    const place = { physicalLocation: { artifactLocation: { uri: OVERLAY }, region: { startLine: line } } };
    expect([status, JSON.parse(stdout).runs[0].results]).toMatchObject([
      1,
      [
        { ruleId: 'policy/pinned', level: 'error', locations: [place] },
        { ruleId: expect.stringMatching(/^risk\//), level: 'warning' },
      ],
    ]);

    write(OVERLAY, SHOP[OVERLAY]!);
    write(BASE, SHOP[BASE]!.replace('containerPort', 'containerPrt'));
    expect(JSON.parse(check('--json').stdout)).toMatchObject({
      passed: false,
      findings: expect.arrayContaining([expect.objectContaining({ file: BASE, severity: 'error' })]),
    });
    expect(check('--policies', scratchFolder())).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('holds no ValidatingAdmissionPolicy'),
    });
  });

  it('`serve DIR` opens its repository, and publishes to its remote', async () => {
    const checkout = new Checkout(remoteWith(SHOP));
    const server = await Server.start({ flags: [checkout.folder] });
    onTestFinished(() => server.stop());
    const { api } = server;
    const [{ name }] = (await api.call('GET /repositories')).items;
    await api.publish(await api.replace(await draftIn(api, name, 'bump'), BASE, '1.8.2', '1.9.0'));
    expect(git(checkout.remote, 'show', `main:${BASE}`)).toContain('1.9.0');
    expect(checkout.git('status', '--porcelain')).toBe('');
  });
});
