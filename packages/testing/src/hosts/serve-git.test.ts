import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { Checkout } from '../checkout';
import { startGitHubDouble } from './github/github-double';
import { startGitLabDouble } from './gitlab/gitlab-double';

it.each([
  ['GitHub', startGitHubDouble, 'refs/pull'],
  ['GitLab', startGitLabDouble, 'refs/merge-requests'],
])('the double of %s serves git, and guards its branches and its own refs', async (_name, start, refs) => {
  const double = await start({ subPath: '/host' });
  onTestFinished(() => double.stop());
  const repository = await double.createRepository();
  for (const branch of ['main', 'signed']) await repository.commit(branch, { a: branch });
  await repository.protect('main');
  await repository.protect('signed', { signatures: true, allowPushes: true });
  const checkout = new Checkout(repository.folder).switchTo('signed');
  const git = async (token: string, command: string, ref: string): Promise<string> => {
    const url = repository.url.replace('//', `//anyone:${token}@`);
    return (await promisify(execFile)('git', [command, url, ref], { cwd: checkout.folder })).stdout;
  };
  const { veranda, reader, dev } = double.tokens;
  checkout.commit({ a: 'first' });
  await git(veranda, 'push', 'HEAD:refs/heads/web');
  const number = await repository.openPullRequest('web');
  const commit = checkout.commit({ a: 'second' });
  await git(veranda, 'push', 'HEAD:web');
  expect(await git(reader, 'ls-remote', `${refs}/${number}/head`)).toContain(commit);

  await expect(git(veranda, 'push', 'HEAD:main')).rejects.toThrow(/protected branch/i);
  await expect(git(veranda, 'push', 'HEAD:signed')).rejects.toThrow(/must be signed/);
  await expect(git(veranda, 'push', `HEAD:${refs}/9/head`)).rejects.toThrow(/hidden ref/);
  await expect(git(reader, 'push', 'HEAD:refs/heads/other')).rejects.toThrow(/403/);
  await expect(git('wrong', 'ls-remote', 'main')).rejects.toThrow(/Authentication failed/);
  await git(dev, 'push', 'HEAD:main');
  expect(repository.tip('main')).toBe(commit);
  expect(double.requests.total).toBe(0);
});
