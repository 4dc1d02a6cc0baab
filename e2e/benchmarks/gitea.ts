import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, type Gitea, scratchFolder, startGitea } from '@veranda/testing';
import { Server } from '../support/server';
import { edited, SHOP } from '../support/shop';
import { besideBareGit, type Figure, median, secondsOf } from './figure';

const ROUNDS = 15;
const MOST_TIMES = 1.5;

type Git = (...args: string[]) => string;

/** Seconds, as the median of the rounds. */
type Times = Record<'save' | 'approval' | 'bare' | 'fourRefs', number>;

/** A save and an approval through the API, each pushed over HTTPS to a real Gitea, beside a commit and push with git. */
export async function benchmarkGitea(): Promise<Figure[]> {
  if (!findProgram('gitea')) return [{ work: 'Save and approve', result: 'gitea is not on the PATH', target: '' }];
  const gitea = await startGitea();
  try {
    const { save, approval, bare, fourRefs } = await timeWrites(gitea);
    return [
      { work: 'Save an edit to ten resources, in Gitea', ...besideBareGit(save, bare, MOST_TIMES) },
      { work: 'Approve it', ...besideBareGit(approval, bare, MOST_TIMES) },
      {
        work: 'Bare git, moving four refs as an approval does',
        result: `${fourRefs.toFixed(2)} s; ${(fourRefs / bare).toFixed(1)} times the push of one`,
        target: 'the least that an approval can take',
      },
    ];
  } finally {
    await gitea.stop();
  }
}

async function timeWrites(gitea: Gitea): Promise<Times> {
  await gitea.call('POST', '/user/repos', { name: 'sites', private: true, default_branch: 'main' });
  const url = `${gitea.https}/sites.git`;
  const tokenFile = join(scratchFolder(), 'token');
  writeFileSync(tokenFile, gitea.token);
  const credentials = [{ name: 'token', url: gitea.https, tokenFile, caFile: gitea.caFile }];
  const server = await Server.start({ config: { polling: {}, credentials } });
  try {
    const { api } = server;
    await api.register('sites', { url, credentials: { secret: 'token' } });
    let published = await api.publish(await api.create('sites/shop/first'), SHOP);
    await api.publish(await api.create('sites/by-hand/first'), SHOP);
    const checkout = scratchFolder();
    const git = gitFor(gitea, checkout);
    git('clone', url, '.');

    const [saves, approvals, bare, fourRefs]: [number[], number[], number[], number[]] = [[], [], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      let draft = await api.create(`sites/shop/round-${round}`, { type: 'copy', from: published.id });
      const edit = edited(await api.files(draft), [['settings.yaml', 'CACHE_TIME: ', 'CACHE_TIME: 1']]);
      saves.push(await secondsOf(async () => (draft = await api.save(draft, edit))));
      const proposal = await api.step('propose', draft);
      // As the approver's screen does first.
      await api.call('GET /revisions/:id/checks', { params: { id: proposal.id } });
      approvals.push(await secondsOf(async () => (published = await api.step('approve', proposal))));
      git('pull');
      bare.push(await timeCommitAndPush(git, checkout, ['main']));
      // Gitea runs a hook for each ref: the branch, the tag, the proposal and the guard.
      git('push', 'origin', 'main:by-hand');
      const refs = ['main', `main:refs/tags/by-hand-${round}`, ':by-hand', 'main:refs/by-hand/guard'];
      fourRefs.push(await timeCommitAndPush(git, checkout, ['--atomic', ...refs]));
    }
    const tags = git('ls-remote', '--tags', 'origin', 'shop/*').split('\n');
    if (tags.length !== ROUNDS + 1) throw new Error(`Gitea has ${tags.length} revisions, not ${ROUNDS + 1}.`);
    return { save: median(saves), approval: median(approvals), bare: median(bare), fourRefs: median(fourRefs) };
  } finally {
    await server.stop();
  }
}

/** It sends the token with its first request, as Veranda does, which spares it a round trip. */
function gitFor({ token, caFile }: Gitea, cwd: string): Git {
  const config = join(scratchFolder(), 'gitconfig');
  const header = `Authorization: Basic ${btoa(`dev:${token}`)}`;
  writeFileSync(config, `[user]\nname = Tester\nemail = tester@example.com\n[http]\nextraHeader = ${header}\n`);
  const env = { ...process.env, GIT_CONFIG_GLOBAL: config, GIT_SSL_CAINFO: caFile };
  return (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

function timeCommitAndPush(git: Git, checkout: string, refs: readonly string[]): Promise<number> {
  const file = join(checkout, 'by-hand', 'settings.yaml');
  appendFileSync(file, '# Reviewed.\n');
  return secondsOf(() => {
    git('commit', '--quiet', '--message=Review', file);
    git('push', '--quiet', 'origin', ...refs);
  });
}
