import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, type Gitea, scratchFolder, startGitea } from '@veranda/testing';
import { Server } from '../support/server';
import { SHOP } from '../support/shop';
import { besideBareGit, type Figure, median, secondsOf } from './figure';

const ROUNDS = 15;
const MOST_TIMES = 1.5;

type Git = (...args: string[]) => string;

/** Seconds, as the median of the rounds. */
type Times = Record<'save' | 'approval' | 'bare', number>;

/** A save and an approval through the API, each pushed over HTTPS to a real Gitea, beside a commit and push with git. */
export async function benchmarkGitea(): Promise<Figure[]> {
  if (!findProgram('gitea')) return [{ work: 'Save and approve', result: 'gitea is not on the PATH', target: '' }];
  const gitea = await startGitea();
  try {
    const { save, approval, bare } = await timeWrites(gitea);
    return [
      { work: 'Save an edit to ten resources, in Gitea', ...besideBareGit(save, bare, MOST_TIMES) },
      { work: 'Approve it', ...besideBareGit(approval, bare, MOST_TIMES) },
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

    const [saves, approvals, bare] = [[] as number[], [] as number[], [] as number[]];
    for (let round = 0; round < ROUNDS; round++) {
      let draft = await api.create(`sites/shop/round-${round}`, { type: 'copy', from: published.id });
      const edit = { 'settings.yaml': edited((await api.files(draft))['settings.yaml'] as string, round) };
      saves.push(await secondsOf(async () => (draft = await api.save(draft, edit))));
      const proposal = await api.step('propose', draft);
      // As the approver's screen does first.
      await api.call('GET /revisions/:id/checks', { params: { id: proposal.id } });
      approvals.push(await secondsOf(async () => (published = await api.step('approve', proposal))));
      bare.push(await timeCommitAndPush(git, checkout, round));
    }
    const tags = git('ls-remote', '--tags', 'origin', 'shop/*').split('\n');
    if (tags.length !== ROUNDS + 1) throw new Error(`Gitea has ${tags.length} revisions, not ${ROUNDS + 1}.`);
    return { save: median(saves), approval: median(approvals), bare: median(bare) };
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

function timeCommitAndPush(git: Git, checkout: string, round: number): Promise<number> {
  git('pull');
  const file = join(checkout, 'by-hand', 'settings.yaml');
  writeFileSync(file, edited(readFileSync(file, 'utf8'), round));
  return secondsOf(() => {
    git('commit', '--quiet', '--message=Cache for longer', file);
    git('push', '--quiet');
  });
}

function edited(settings: string, round: number): string {
  return settings.replace(/CACHE_TIME: \w+/, `CACHE_TIME: ${100 + round}s`);
}
