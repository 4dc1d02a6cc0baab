import { execFileSync } from 'node:child_process';
import { git, scratchFolder } from '@veranda/testing';

/** Seconds for each package of a loop that updates it with kpt, commits and pushes a branch. It renders nothing. */
export function timeKptLoop(remote: string, packages: readonly string[], ref: string): number {
  const checkout = scratchFolder();
  git(checkout, 'clone', '--quiet', remote, '.');
  const env = { ...process.env, KPT_CACHE_DIR: scratchFolder() };
  const start = performance.now();
  for (const name of packages) {
    execFileSync('kpt', ['pkg', 'update', `${name}@${ref}`], { cwd: checkout, env, stdio: 'pipe' });
    git(checkout, 'add', name);
    git(checkout, 'commit', '--quiet', `--message=Upgrade ${name}`);
    git(checkout, 'push', '--quiet', 'origin', `HEAD:refs/heads/scripted/${name}`);
  }
  return (performance.now() - start) / 1000 / packages.length;
}

/** Seconds for a loop that does nothing but push each remote's draft to it, from a clone that has it ready. */
export function timeBarePushes(remotes: readonly string[]): number {
  const ready = remotes.map((remote) => {
    const [clone, target] = [scratchFolder(), scratchFolder()];
    git(clone, 'clone', '--quiet', '--bare', remote, '.');
    // The remote as it was before the rollout: without the draft, or any of its objects.
    git(target, 'clone', '--quiet', '--bare', '--no-local', '--single-branch', remote, '.');
    return { clone, target };
  });
  const start = performance.now();
  for (const { clone, target } of ready)
    git(clone, 'push', '--quiet', target, 'refs/heads/drafts/*:refs/heads/drafts/*');
  return (performance.now() - start) / 1000;
}
