import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { bareRepository, Checkout, git, hasProgram, startGitHubDouble } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { draftIn, remoteWith, SHOP } from '../support/gitops';
import { configFor, registerProtected } from '../support/hosted';
import { WEB } from '../support/samples';
import { Server } from '../support/server';
import { Terminal } from '../support/terminal';
import { configMapYaml, variantYaml } from '../support/variants';

const MAP = configMapYaml('web', { size: 'small', colour: 'red' });
const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: web\nstringData:\n  password: opensesame\n';

describe.skipIf(!hasProgram('script', 'bash', 'kustomize'))('the command line client', () => {
  let server: Server;

  beforeAll(async () => {
    server = await Server.start();
  });
  afterAll(() => server.stop());

  const terminal = () => new Terminal({ VERANDA_SERVER: server.url });

  /** A terminal inside a pulled draft of a new repository. */
  async function pulled(name: string, files: Record<string, string> = { 'web.yaml': MAP }) {
    const remote = await server.api.register(name, { deployment: true });
    const draft = await server.api.save(await server.api.create(`${name}/web/first`), files);
    const user = terminal();
    await user.out(`veranda pull ${draft.id} web`);
    user.folder = 'web';
    return { user, draft, remote };
  }

  it('merges a push with what was saved meanwhile, and loses neither side of a conflict', async () => {
    const { user, draft } = await pulled('merging');
    const theirs = await server.api.replace(draft, 'web.yaml', 'red', 'blue');
    user.replace('web.yaml', 'small', 'large');
    expect((await user.run('veranda pull')).stderr).toContain('Both you and the server have changed web.yaml');
    expect((await user.run('veranda propose')).stderr).toContain('web.yaml are not pushed');
    await user.out('veranda push');
    expect(user.read('web.yaml')).toBe(MAP.replace('red', 'blue').replace('small', 'large'));
    expect((await server.api.files(draft))['web.yaml']).toBe(user.read('web.yaml'));

    await server.api.replace(await server.api.revision(theirs.id), 'web.yaml', 'blue', 'green');
    user.replace('web.yaml', 'blue', 'pink');
    expect(await user.run('veranda push')).toMatchObject({ code: 1, stderr: expect.stringMatching(/green\n.*pink/) });
    expect((await server.api.files(draft))['web.yaml']).toContain('green');
    await user.out('veranda push --keep-conflicts', 2);
    await user.out('veranda resolve --value teal && veranda pull');
    expect(user.read('web.yaml')).toBe(MAP.replace('red', 'teal').replace('small', 'large'));
  });

  it('takes pushed and unpushed edits on to another draft when theirs is gone', async () => {
    const { user, draft } = await pulled('gone');
    user.write({ NOTES: 'Pushed\n' });
    await user.out('veranda push');
    user.replace('web.yaml', 'small', 'large');
    await user.out(`veranda discard ${draft.id} --yes`);
    expect((await user.run('veranda push')).stderr).toContain('veranda push --to ID');
    // Drafts of one name and author are told apart by the second in which they began.
    await sleep(1000 - (Date.now() % 1000));
    const again = await server.api.save(await server.api.create('gone/web/first'), {
      'web.yaml': MAP.replace('red', 'blue'),
    });
    expect((await user.run('veranda pull')).stderr).toContain('another has its name');
    await user.out(`veranda push --to ${again.id}`);
    const expected = { NOTES: 'Pushed\n', 'web.yaml': MAP.replace('red', 'blue').replace('small', 'large') };
    expect(await server.api.files(again)).toMatchObject(expected);
    await user.out('rm web.yaml && echo more >> NOTES && veranda pull --force');
    expect({ NOTES: user.read('NOTES'), 'web.yaml': user.read('web.yaml') }).toEqual(expected);
  });

  it('pulls what git has just pushed, and merges only unpushed edits into a draft that git rewound', async () => {
    const { user, draft, remote } = await pulled('rewound');
    const colleague = new Checkout(remote).switchTo('drafts/web/first');
    const kept = colleague.commit({ 'web/NOTES': 'By git\n' });
    colleague.push();
    await user.out('veranda pull');
    expect(user.read('NOTES')).toBe('By git\n');
    user.replace('web.yaml', 'red', 'mistaken');
    await user.out('veranda push');
    colleague.git('push', '--quiet', '--force', 'origin', `${kept}:refs/heads/drafts/web/first`);
    user.replace('web.yaml', 'small', 'large');
    await user.out(`veranda push --to ${draft.id}`);
    const expected = MAP.replace('small', 'large');
    expect([(await server.api.files(draft))['web.yaml'], user.read('web.yaml')]).toEqual([expected, expected]);
  });

  it('promotes what was pushed a moment ago, and resolves the conflicts of all its targets', async () => {
    const sized = (count: number, tag = '1') =>
      `resources: [../base]\nreplicas: [{name: web, count: ${count}}]\nimages: [{name: nginx, newTag: "${tag}"}]\n`;
    const remote = remoteWith({
      'base/kustomization.yaml': 'resources: [web.yaml]\n',
      'base/web.yaml': WEB['deployment.yaml'],
      'staging/kustomization.yaml': sized(2),
      'prod-a/kustomization.yaml': sized(6),
      'prod-b/kustomization.yaml': sized(7),
    });
    await server.api.register('promoted', { url: remote });
    const [user, colleague] = [terminal(), new Checkout(remote)];
    colleague.commit({ 'staging/kustomization.yaml': sized(3, '2') });
    colleague.push();
    await user.run(`veranda edit promote promoted/staging --in 'promoted/prod-*' -w up --yes --wait`);
    expect((await user.run('veranda conflicts promoted.up')).stderr).toContain('After these: 1 more conflict.');
    await user.out('veranda resolve promoted.up --all --take local');
    const held = ['a', 'b'].map((it) => `${git(remote, 'show', `veranda/up:prod-${it}/kustomization.yaml`)}\n`);
    expect(held).toEqual([sized(6, '2'), sized(7, '2')]);
  });

  it('settles a push whose answer was lost, so that a change of mind reaches the draft too', async () => {
    const { draft } = await pulled('cut');
    let drops = 1;
    const relay = createServer((asked, answer) => {
      const { method, headers } = asked;
      const onward = request(server.url + asked.url, { method, headers }, (response) =>
        method === 'PATCH' && drops-- > 0
          ? answer.destroy()
          : response.pipe(answer.writeHead(response.statusCode!, response.headers)),
      );
      asked.pipe(onward);
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => relay.close().closeAllConnections());
    const user = new Terminal({ VERANDA_SERVER: `127.0.0.1:${(relay.address() as AddressInfo).port}` });
    await user.out(`veranda pull ${draft.id} web`);
    user.folder = 'web';
    user.replace('web.yaml', 'red', 'blue');
    await user.out('veranda push', 1);
    await server.api.replace(await server.api.revision(draft.id), 'web.yaml', 'small', 'large');
    expect((await server.api.files(draft))['web.yaml']).toContain('blue');
    user.replace('web.yaml', 'blue', 'red');
    await user.out('veranda propose', 1);
    await user.out('veranda push');
    expect([(await server.api.files(draft))['web.yaml'], user.read('web.yaml')]).toEqual(
      Array(2).fill(MAP.replace('small', 'large')),
    );
  });

  it("leaves out what the repository's or the person's lists ignore, and says what is wrong with what it saved", async () => {
    const kptfile = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n';
    const url = remoteWith({
      '.gitignore': '*.dec.yaml\n/apps/web/local/\n',
      'apps/web/Kptfile': kptfile,
      'apps/web/web.yaml': MAP,
    });
    await server.api.register('ignoring', { url });
    const user = terminal();
    user.write({ '.config/git/ignore': '.env\n' });
    await user.out('veranda pull "$(veranda draft ignoring/apps/web next)" web');
    user.folder = 'web';
    user.write({ 'secret.dec.yaml': SECRET, '.env': 'KEY=1', 'local/a.yaml': MAP, 'broken.yaml': 'a: [\n' });
    const { stdout, stderr } = await user.run('veranda push');
    expect([stdout, stderr]).toEqual(['added    broken.yaml\n', expect.stringMatching(/broken.yaml:\d: error/)]);
    await user.out('rm broken.yaml; veranda push 2>&1 | true');
    expect(Object.keys(await server.api.files({ id: 'ignoring.apps.web.next' }))).toEqual(['Kptfile', 'web.yaml']);
  });

  it('shows apart the proposals whose files change alike, but whose impact differs', async () => {
    const overlay = (name: string) => ({
      [`${name}/kustomization.yaml`]: `resources: [../base]\nnamespace: ${name}\n`,
    });
    const base = { 'base/kustomization.yaml': 'resources: [web.yaml]\n', 'base/web.yaml': MAP, ...overlay('dev') };
    for (const [name, files] of Object.entries({ small: base, wide: { ...base, ...overlay('production') } })) {
      await server.api.register(name, { url: remoteWith(files) });
      await server.api.step(
        'propose',
        await server.api.save(await draftIn(server.api, name, 'alike'), {
          'base/web.yaml': MAP.replace('red', 'blue'),
        }),
      );
    }
    expect(await terminal().out('veranda approve -w alike', 1)).toMatch(/^ {2}production$/m);
  });

  it('keeps every byte and mode, leaves out what is ignored, and refuses a push that it cannot send whole', async () => {
    const remote = bareRepository();
    const checkout = new Checkout(remote);
    const saved = `\uFEFF${MAP.replaceAll('\n', '\r\n')}# 東京\r\n`;
    checkout.commit({ 'app/web.yaml': saved, 'logo.png': 'PNG\0', 'run.sh': 'true\n', '.gitignore': '*.dec\n' });
    checkout.git('update-index', '--chmod=+x', 'run.sh');
    checkout.git('commit', '--quiet', '--message=Runs');
    checkout.push();
    await server.api.register('bytes', { url: remote });
    const user = terminal();
    await user.out('veranda pull "$(veranda draft bytes odd)" all');
    user.folder = 'all';
    user.replace('app/web.yaml', 'red', 'blå');
    user.write({
      'app/secret.dec': SECRET,
      'app/.web.yaml.swp': '\0',
      'wide.yaml': Buffer.from(`\uFEFF${MAP}`, 'utf16le'),
    });
    expect(await user.run('veranda push')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/wide\.yaml is not UTF-8/),
    });
    await user.out('rm wide.yaml && mv logo.png app/ && echo false >> run.sh && cd app && veranda push');
    await user.out('veranda propose && veranda approve --yes');
    expect(
      git(remote, 'diff', '--raw', '--no-abbrev', 'main~', 'main')
        .replace(/ \w{40}/g, '')
        .split('\n'),
    ).toEqual([
      ':100644 100644 R100\tlogo.png\tapp/logo.png',
      ':100644 100644 M\tapp/web.yaml',
      ':100755 100755 M\trun.sh',
    ]);
    expect(checkout.switchTo('main').read('app/web.yaml')).toBe(saved.replace('red', 'blå'));
  });

  it('pulls into no folder that is in use, and pushes to no other server than the one that is named', async () => {
    const { user, draft } = await pulled('guarded');
    user.write({ '../mine/web.yaml': 'mine' });
    await user.out(`veranda pull ${draft.id} ../mine`, 1);
    expect(user.read('../mine/web.yaml')).toBe('mine');
    user.replace('web.yaml', 'red', 'blue');
    const { stderr } = await user.run(`veranda push --server ${server.url.replace('127.0.0.1', 'localhost')}`);
    expect(stderr).toContain(`was pulled from ${server.url}`);
    expect((await server.api.revision(draft.id)).version).toBe(draft.version);
  });

  it('approves only the version that it showed, with no secret and no escape sequence', async () => {
    const { user, draft } = await pulled('shown', { 'web.yaml': MAP, 'secret.yaml': SECRET, NOTES: '\x1b[2Jhidden\n' });
    await user.out('veranda propose');
    const { code, stdout } = await user.run('veranda approve');
    expect([code, stdout.includes('password: '), stdout.includes('opensesame'), stdout.includes('\x1b')]).toEqual([
      1,
      true,
      false,
      false,
    ]);

    expect(await user.out('veranda show -o json')).not.toContain('opensesame');

    const approval = user.start('veranda approve');
    await approval.sees(/\[y\/N\]/);
    const reopened = await server.api.step('reject', await server.api.revision(draft.id));
    await server.api.step('propose', await server.api.replace(reopened, 'web.yaml', 'red', 'blue'));
    approval.type('y');
    expect((await approval.ended).code).toBe(1);
    await user.out(`veranda approve --yes --if-version ${draft.version}`, 1);
    expect((await server.api.revision(draft.id)).lifecycle).toBe('Proposed');
  });

  it('accepts a risk only by name, and not by --yes', async () => {
    const claim = 'apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: data\n';
    const remote = remoteWith({ 'app/web.yaml': MAP, 'app/claim.yaml': claim });
    await server.api.register('risky', { url: remote, deployment: true });
    const user = terminal();
    await user.out(
      'veranda pull "$(veranda draft risky less)" all && cd all && rm app/claim.yaml && veranda push && veranda propose',
    );
    const { code, stdout, stderr } = await user.run('veranda approve risky.less --yes');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/Risks\n.*PersistentVolumeClaim\/data/)]);
    await user.out(`veranda approve risky.less --yes ${/--acknowledge [^.\s]+/.exec(stderr)?.[0]}`);
    expect(git(remote, 'ls-tree', '-r', '--name-only', 'main')).toBe('app/web.yaml');
  });

  it('lists and repairs a patch that a change of its base breaks, and promotes', async () => {
    const remote = remoteWith(
      Object.fromEntries(Object.entries(SHOP).filter(([path]) => path.startsWith('apps/catalog'))),
    );
    await server.api.register('shop', { url: remote });
    const user = terminal();
    await user.out('veranda pull "$(veranda draft shop proxy)" all');
    user.folder = 'all';
    user.replace(
      'apps/catalog/base/deployment.yaml',
      'containers:\n',
      'containers:\n        - name: proxy\n          image: nginx:1\n',
    );
    expect(await user.out('veranda push && veranda conflicts')).toContain('--repair follow-item');
    await user.out('veranda resolve --repair follow-item && veranda propose && veranda approve --yes');
    expect(git(remote, 'show', 'main:apps/catalog/overlays/production/kustomization.yaml')).toContain('/containers/1/');

    const [dev, staging] = ['dev', 'staging'].map((name) => `shop/apps/catalog/overlays/${name}`);
    const publish = (name: string) =>
      `-w ${name} --yes --wait && veranda propose shop.${name} && veranda approve shop.${name} --yes --acknowledge all`;
    await user.out(`veranda edit image nginx:2 --in ${dev} ${publish('two')}`);
    await user.out(`veranda edit promote ${dev} --in ${staging} ${publish('on')}`);
    expect(git(remote, 'show', 'main:apps/catalog/overlays/staging/kustomization.yaml')).toMatch(/newTag: "2"/);
    await user.out('veranda edit image nginx:3 --in shop --split -w three --yes --wait');
    expect(await user.out('veranda get revisions -r shop -w "three*" -o name | sort')).toBe(
      'shop.three-dev\nshop.three-production\nshop.three-staging',
    );
  });

  it('names the file and line of a fault in what is applied, and deletes no package unasked', async () => {
    const { user, draft } = await pulled('applied');
    await server.api.publish(draft);
    const variant = variantYaml('copy', {
      upstream: { repo: 'applied', package: 'web', revision: 1 },
      downstream: { repo: 'applied', package: 'copy' },
    });
    user.folder = '';
    user.write({
      'objects/a.yaml': `\uFEFF${variant.replaceAll('\n', '\r\n')}`,
      'objects/b.yaml': `${MAP}data: again\n`,
    });
    expect(await user.run('veranda apply -f objects')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^objects\/b.yaml:8: error/),
    });
    await user.out('rm objects/b.yaml && veranda apply -f objects --wait');
    await user.out('veranda apply --remove PackageVariant/copy', 1);
    expect(JSON.parse(await user.out('veranda get sites -s copy -o json')).items).toMatchObject([{ stage: 'draft' }]);
  });

  it('refuses a filter that it would otherwise pass over', async () => {
    const { user, draft } = await pulled('filtered');
    for (const line of [
      'discard -l ring --yes',
      'discard -w "" --yes',
      'get revisions -l ring=canary',
      'discard -r a -r filtered --yes',
      'job status ""',
    ])
      await user.out(`veranda ${line}`, 1);
    expect(await user.out('veranda get revisions -r filtered')).toMatch(
      new RegExp(`^ID +LIFECYCLE.*\n${draft.id} +Draft`),
    );
  });

  it('waits for a pull request, through a restart of the server, and says by its exit code how that ended', async () => {
    const host = await startGitHubDouble();
    const own = await Server.start({ config: configFor(host) });
    onTestFinished(async () => void (await Promise.all([own.stop(), host.stop()])));
    const remote = await registerProtected(own.api, host, 'hosted', { 'app/web.yaml': MAP }, { reviews: 1 });
    const user = new Terminal();
    await user.out(`veranda login ${own.url} && veranda pull "$(veranda draft hosted blue)" all`);
    user.folder = 'all';
    user.replace('app/web.yaml', 'red', 'blue');
    await user.out('veranda push && veranda propose');
    const waiting = user.start('veranda approve --yes --wait');
    await waiting.sees(/approved, and waits/);
    await own.restart();
    await remote.approve(1);
    expect(await waiting.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('hosted.blue published') });
    expect(git(remote.folder, 'show', 'main:app/web.yaml')).toContain('blue');

    user.replace('app/web.yaml', 'blue', 'green');
    await user.out('veranda push --to "$(veranda draft hosted green)" && veranda propose');
    await user.out('veranda approve --yes --timeout 1s', 2);
  });

  it('completes commands, flags and names in bash', async () => {
    const { user, draft } = await pulled('completed');
    const offers = (...words: string[]) =>
      user.out(
        `source <(veranda completion bash); COMP_WORDS=(veranda ${words.join(' ')}); COMP_CWORD=${words.length}; _veranda; echo "\${COMPREPLY[*]}"`,
      );
    expect(await offers('rollout', 'st')).toBe('start status');
    expect(await offers('push', '--k')).toBe('--keep-conflicts');
    expect(await offers('get', 'sites', '-o', '""')).toBe('json yaml name');
    expect(await offers('propose', 'completed.w')).toBe(draft.id);
    expect(await offers('approve', 'completed.w')).toBe('');
  });
});
