import { spawnSync } from 'node:child_process';
import { VerandaError } from '@veranda/krm';
import { type Job, unfitJob } from './job';

/** Gives the commit to compare with, once the checkout here has both that and the job's own. */
export function fetchCommits({ head, base }: Job): string {
  // The object names its parents even where a shallow clone hides them.
  const parents = commitObject(head)
    .split('\n\n', 1)[0]
    ?.match(/(?<=^parent )\w+$/gm);
  const wanted = base ?? (parents?.length === 2 ? parents[0] : undefined);
  if (!wanted) throw unfitJob(`The commit ${head} is not a trial merge of the pull request.`);
  commitObject(wanted);
  return wanted;
}

function commitObject(id: string): string {
  const read = (): string | undefined => git('cat-file', 'commit', id).output;
  const found = read();
  if (found) return found;
  // A depth would cut a whole history short for the job's later steps.
  const isShallow = git('rev-parse', '--is-shallow-repository').output?.trim() === 'true';
  const depth = isShallow ? ['--depth=1'] : [];
  const { said } = git('fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...depth, 'origin', id);
  const fetched = read();
  if (fetched) return fetched;
  const message = `The commit ${id} is not here, and git cannot fetch it. Check the repository out first, with its credentials or with more history. Git said: ${said}`;
  throw new VerandaError('not-found', 'no-such-ref', message);
}

/** It runs with the job's own settings, which hold the checkout's credentials. */
function git(...args: string[]): { output: string | undefined; said: string } {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: '0' };
  const { status, stdout, stderr, error } = spawnSync('git', args, { env, encoding: 'utf8' });
  return { output: status === 0 ? stdout : undefined, said: error?.message ?? stderr.trim() };
}
