import { spawnSync } from 'node:child_process';
import { VerandaError } from '@veranda/krm';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseGitAddress, parseRemote, sameRemote } from '../index';
import cases from './fixtures/git-addresses.json';
import { isRefName } from './ref-name';

const joined = (...pieces: string[]) => fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((it) => it.join(''));

describe('parseGitAddress', () => {
  it.each(cases)('reads $address', ({ address, error, ...expected }) => {
    if (error) expect(() => parseGitAddress(address)).toThrow(error);
    else expect(parseGitAddress(address)).toEqual(expected);
  });

  it.each([
    ['/srv/git/infra', '/srv/git/infra', '', null],
    ['/home/me@corp/infra.git/apps/web@v1', '/home/me@corp/infra.git', 'apps/web', 'v1'],
    ['/srv/infra//apps/web?ref=v1.0+build', '/srv/infra', 'apps/web', 'v1.0+build'],
    ['/home/me/work/.git/web', '/home/me/work/.git', 'web', null],
    ['C:\\git\\infra.git\\apps\\web@v1', 'C:\\git\\infra.git', 'apps/web', 'v1'],
    ['C:/git/infra//web', 'C:/git/infra', 'web', null],
    ['\\\\server\\share\\infra', '\\\\server\\share\\infra', '', null],
    ['ssh://git@git.example.com/srv/infra.git/web', 'ssh://git@git.example.com/srv/infra.git', 'web', null],
    ['git.example.com:/srv/git/infra', 'git.example.com:/srv/git/infra', '', null],
    ['git@github.com:acme/infra.git@v1', 'git@github.com:acme/infra.git', '', 'v1'],
    ['git@git.example.com:infra.git@v1', 'git@git.example.com:infra.git', '', 'v1'],
    ['git.example.com:infra.git@v1', 'git.example.com:infra.git', '', 'v1'],
    ['http://[::1]:3000/infra', 'http://[::1]:3000/infra', '', null],
    ['https://gitlab.com/a/b/c/-/tree/v2/my%20app?ref_type=tags', 'https://gitlab.com/a/b/c', 'my app', 'v2'],
    ['https://gitea.example.com/acme/infra/src/branch/main/web', 'https://gitea.example.com/acme/infra', 'web', 'main'],
    ['https://github.com/acme/infra/tree/main/web#readme', 'https://github.com/acme/infra', 'web', 'main'],
    ['https://github.com/acme/infra#readme', 'https://github.com/acme/infra', '', null],
    ['https://github.com/acme/infra//tree/main', 'https://github.com/acme/infra', 'tree/main', null],
    [' https://github.com/acme/infra/a/../b\n', 'https://github.com/acme/infra', 'b', null],
  ])('reads %s', (address, remote, directory, ref) => {
    expect(parseGitAddress(address)).toEqual({ remote, directory, ref });
  });

  it.each([
    '',
    'apps/web',
    './infra',
    '../infra',
    'ssh://-oProxyCommand=x/a',
    'host:-x',
    'ftp://example.com/a/b',
    'fd::1',
    'git@example.com//-x',
    'C://',
    'ssh://ext::x',
    'ssh://git::/srv/infra',
    'ssh://github.com/:acme/infra',
    'git@example.com:/-/tree/main',
  ])('refuses "%s"', (address) => expect(() => parseGitAddress(address)).toThrow(VerandaError));

  it.each([
    'https://me:hunter2@example.com/a/b',
    'https://me:hun/ter2hunter2@example.com/a/b',
    'https://me:hunter2?x@example.com/a/b',
    'https://me@corp:hunter2@example.com/a/b',
    'me:hunter2@example.com/a/b',
    'ssh://me:hunter2@example.com/a/b',
    'https://ghp_hunter2@github.com/a/b',
    'https://example.com/a/b?private_token=hunter2',
  ])('refuses the secret in %s without repeating it', (address) => {
    for (const parse of [parseGitAddress, parseRemote]) {
      expect(() => parse(address)).toThrow(/^(?!.*hunter2).*credential helper/);
    }
  });

  it('gives a remote that reads as itself and is no option, or a clear refusal', () => {
    const starts = fc.constantFrom('', '/', 'https://', 'ssh://', 'file://', 'git@', 'github.com/', 'https://a.b/');
    const rests = joined(
      'a',
      'b.c',
      '/',
      '//',
      ':',
      '@',
      '.git',
      '..',
      '-',
      '?ref=',
      '22',
      '\\',
      '%',
      '#',
      ' ',
      '::',
      '/-/tree/',
    );
    const property = fc.property(starts, rests, (start, rest) => {
      let address: ReturnType<typeof parseGitAddress>;
      try {
        address = parseGitAddress(start + rest);
      } catch (error) {
        return void expect(error).toBeInstanceOf(VerandaError);
      }
      expect(address.remote).not.toMatch(/^-|^[\w.]+::/);
      expect(parseRemote(address.remote)).toBe(address.remote);
      expect(address.directory.split('/')).not.toContain('..');
    });
    fc.assert(property, { numRuns: 5000 });
  });
});

describe('parseRemote', () => {
  it.each([
    ['https://gitlab.example.com/group/sub/infra/', 'https://gitlab.example.com/group/sub/infra'],
    ['http://127.0.0.1:3000/infra', 'http://127.0.0.1:3000/infra'],
    ['github.com/acme/infra', 'https://github.com/acme/infra'],
    ['/srv/a.git/b', '/srv/a.git/b'],
    ['/srv/what?/c#', '/srv/what?/c#'],
  ])('keeps %s whole', (text, remote) => expect(parseRemote(text)).toBe(remote));

  it.each(['https://github.com/acme/infra/tree/main', 'https://example.com/a//b', 'https://example.com/a?ref=v1'])(
    'asks for the folder and ref of %s separately',
    (text) => expect(() => parseRemote(text)).toThrow('separately'),
  );
});

it('sameRemote sees through spellings, and nothing else', () => {
  const groups = [
    ['https://github.com/Acme/Infra', 'git@github.com:acme/infra.git', 'ssh://git@GitHub.com/acme/infra/'],
    ['https://example.com:443/a/b.git/', 'ssh://git@example.com:2222/a/b', 'example.com/a/b'],
    ['https://example.com/a/B'],
    ['http://example.com:3000/a/b'],
    ['/srv/my infra', 'file:///srv/my%20infra.git', '/srv/my infra/.git'],
    ['C:\\git\\infra', 'file:///c:/git/infra.git'],
    ['https://me@dev.azure.com/acme/platform/_git/infra', 'git@ssh.dev.azure.com:v3/acme/platform/infra'],
    ['not an address'],
  ];
  for (const group of groups) {
    for (const url of group) expect(groups.flat().filter((other) => sameRemote(url, other))).toEqual(group);
  }
});

it('isRefName agrees with git', () => {
  const names = joined('a', 'a', 'é', '/', '.', '.lock', '@', '{', '~', ' ', '*').map((rest) => `a${rest}`);
  const agrees = (name: string) =>
    isRefName(name) === (spawnSync('git', ['check-ref-format', `x/${name}`]).status === 0);
  fc.assert(fc.property(names, agrees));
});
